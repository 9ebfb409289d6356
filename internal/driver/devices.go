package driver

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
	"heddle/internal/driver/host"
)

// withImage returns the text of the kernels, with what the devices' driver loads in place of its #include.
func (s *Session) withImage(ctx context.Context, result *compile.Result, scratch string) (string, error) {
	if result.Device == "" {
		return result.Kernels, nil
	}
	image := []byte(result.Device)
	if s.Target.Driver() == compile.CUDA {
		if err := os.WriteFile(scratch+".cu", image, 0o600); err != nil {
			return "", err
		}
		var err error
		if image, err = host.PTX(ctx, scratch+".cu"); err != nil {
			return "", fmt.Errorf("compiling the devices' kernels: %w", err)
		}
	}
	var list []byte
	for _, b := range image {
		list = append(strconv.AppendInt(list, int64(int8(b)), 10), ',')
	}
	return strings.Replace(result.Kernels, "#include "+ctext.Quote(result.Image), string(list), 1), nil
}
