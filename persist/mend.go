package persist

import (
	"moudserver/internal/jsontext"
	"moudserver/persist/schema"
)

// Mend returns data, which was encoded without some bad values, in a form that
// the schema allows. It calls torn, if it has to, for the same data with its gaps. A
// part that the schema cannot do without takes its value in the first of earlier
// where it fits, or else the template's, or its own default.
func (r *Rules) Mend(data []byte, torn func() schema.Torn, earlier ...[]byte) []byte {
	if r.fit(nil, data) == nil {
		return data
	}
	var spares []jsontext.Value
	for _, text := range earlier {
		if v, err := jsontext.Parse(text); err == nil {
			spares = append(spares, v)
		}
	}
	mended := r.Schema.Mend(torn(), append(spares, r.Template))
	if mended.IsNil() {
		return data
	}
	return jsontext.Append(nil, mended)
}
