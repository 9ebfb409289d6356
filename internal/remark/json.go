package remark

import (
	"encoding/json"
	"io"
)

// WriteJSON writes the remarks as one JSON array.
func WriteJSON(w io.Writer, remarks []Remark) error {
	if remarks == nil {
		remarks = []Remark{}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(remarks)
}
