package wire

import (
	"encoding/json"
	"strconv"

	"moudserver/internal/jsontext"
)

// Append appends the frame that Decode reads as m. Nil Args are left out.
func Append(dst []byte, m Message) []byte {
	dst = append(append(append(dst, `{"t":"`...), m.Kind.String()...), '"')
	fields := shapes[m.Kind].required
	if fields&fieldID != 0 {
		dst = strconv.AppendUint(append(dst, `,"id":`...), m.ID, 10)
	}
	if fields&fieldCall != 0 {
		dst = strconv.AppendUint(append(dst, `,"call":`...), m.Call, 10)
	}
	if m.Args != nil {
		dst = append(append(dst, `,"args":`...), m.Args...)
	}
	switch m.Kind {
	case Hello:
		greeting, _ := json.Marshal(m.Greeting) // text and integers always encode
		dst = append(append(dst, ','), greeting[1:len(greeting)-1]...)
	case Submit:
		dst = jsontext.AppendString(append(dst, `,"text":`...), m.Text)
	case Move:
		dst = jsontext.AppendNumber(append(dst, `,"x":`...), m.X)
		dst = jsontext.AppendNumber(append(dst, `,"z":`...), m.Z)
	}
	return append(dst, '}')
}
