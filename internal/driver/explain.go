package driver

import (
	"context"

	"heddle/internal/driver/gccargs"
	"heddle/internal/remark"
)

// Explain returns the verdict on every loop nest in the command line's sources.
func (s *Session) Explain(ctx context.Context, line gccargs.Line) ([]remark.Remark, error) {
	sources, err := s.Load(ctx, line)
	if err != nil {
		return nil, err
	}
	var remarks []remark.Remark
	for _, source := range sources {
		result, err := s.Translate(ctx, source)
		if err != nil {
			return nil, err
		}
		for _, warning := range result.Warnings {
			s.Warn(warning)
		}
		remarks = append(remarks, result.Remarks...)
	}
	return remarks, nil
}
