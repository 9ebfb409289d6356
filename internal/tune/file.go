package tune

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"heddle/internal/compile"
	"heddle/internal/staging"
)

// format is what heddle tune writes. Users keep these, so a later format must still read version 1.
type format struct {
	Version int                      `json:"heddle_tuning"`
	Shapes  map[string]compile.Shape `json:"shapes"`
}

const version = 1

// Read returns the shapes in a file.
func Read(path string) (map[string]compile.Shape, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file format
	if err := json.Unmarshal(text, &file); err != nil || file.Version == 0 {
		return nil, fmt.Errorf("%s is not a file that heddle tune has written", path)
	}
	if file.Version != version {
		return nil, fmt.Errorf("%s is from a later version of Heddle: run heddle tune again", path)
	}
	return file.Shapes, nil
}

// mayWrite says why not, if the file is there and holds anything else.
func mayWrite(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // Writing will say what is wrong.
	}
	if _, err := Read(path); err != nil {
		return fmt.Errorf("will not overwrite the output: %w", err)
	}
	return nil
}

// write writes shapes into a file, whole or not at all.
func write(path string, shapes map[string]compile.Shape) error {
	text, err := json.Marshal(format{version, shapes})
	if err != nil {
		return err
	}
	for _, between := range []string{`"shapes":{`, `],`} {
		text = bytes.ReplaceAll(text, []byte(between), []byte(between+"\n  "))
	}
	return staging.WriteFile(path, append(text, '\n'))
}
