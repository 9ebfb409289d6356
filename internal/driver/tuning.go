package driver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"heddle/internal/compile"
)

// tuningFile is what heddle tune writes. Users keep these, so a later format must still read version 1.
type tuningFile struct {
	Version int                      `json:"heddle_tuning"`
	Shapes  map[string]compile.Shape `json:"shapes"`
}

const tuningVersion = 1

// ReadTuning returns the shapes in a file.
func ReadTuning(path string) (map[string]compile.Shape, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file tuningFile
	if err := json.Unmarshal(text, &file); err != nil || file.Version == 0 {
		return nil, fmt.Errorf("%s is not a file that heddle tune has written", path)
	}
	if file.Version != tuningVersion {
		return nil, fmt.Errorf("%s is from a later version of Heddle: run heddle tune again", path)
	}
	return file.Shapes, nil
}

// MayWriteTuning says why not, if the file is there and holds anything else.
func MayWriteTuning(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // Writing will say what is wrong.
	}
	if _, err := ReadTuning(path); err != nil {
		return fmt.Errorf("will not overwrite the output: %w", err)
	}
	return nil
}

// WriteTuning writes shapes into a file, whole or not at all.
func WriteTuning(path string, shapes map[string]compile.Shape) error {
	text, err := json.Marshal(tuningFile{tuningVersion, shapes})
	if err != nil {
		return err
	}
	for _, between := range []string{`"shapes":{`, `],`} {
		text = bytes.ReplaceAll(text, []byte(between), []byte(between+"\n  "))
	}
	return WriteFile(path, append(text, '\n'))
}
