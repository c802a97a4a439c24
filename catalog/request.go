package catalog

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/tilecast/tilecast/internal/httpapi"
)

const maxJSONBytes = 64 << 10

// readStrictJSON refuses unknown keys, so that a misspelt change is not silently without effect.
func readStrictJSON(w http.ResponseWriter, r *http.Request, into any) error {
	var body json.RawMessage
	if err := httpapi.ReadJSON(w, r, maxJSONBytes, &body); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return httpapi.BadRequest("the body is not the expected JSON: %v", err)
	}
	return nil
}
