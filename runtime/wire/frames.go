package wire

import (
	"encoding/json"
	"strconv"

	"moudserver/internal/jsontext"
)

// Each function in this file returns a new frame for a client.

// WelcomeFrame accepts a client.
func WelcomeFrame(w Welcome) []byte {
	frame, _ := json.Marshal(struct { // text and integers always encode
		T string `json:"t"`
		Welcome
	}{"welcome", w})
	return frame
}

// SnapshotFrame replaces the client's tree. Each run is zero or more encoded
// operations, with commas between them and no brackets around them.
func SnapshotFrame(runs ...[]byte) []byte { return opsFrame(`{"t":"snapshot","ops":[`, runs) }

// PatchFrame changes the client's tree. Runs are as in SnapshotFrame.
func PatchFrame(runs ...[]byte) []byte { return opsFrame(`{"t":"patch","ops":[`, runs) }

func opsFrame(head string, runs [][]byte) []byte {
	size := len(head) + len("]}")
	for _, run := range runs {
		size += len(run) + 1
	}
	frame := append(make([]byte, 0, size), head...)
	for _, run := range runs {
		if len(run) == 0 {
			continue
		}
		if len(frame) > len(head) {
			frame = append(frame, ',')
		}
		frame = append(frame, run...)
	}
	return append(frame, "]}"...)
}

// FireFrame fires a Remote on the client. args is a JSON array.
func FireFrame(id uint64, args []byte) []byte {
	return numbered(`{"t":"fire","id":`, id, `,"args":`, args)
}

// ResultFrame answers an Invoke. values is a JSON array.
func ResultFrame(call uint64, values []byte) []byte {
	return numbered(`{"t":"result","call":`, call, `,"values":`, values)
}

// FailureFrame answers an Invoke that was refused, or whose handler raised.
func FailureFrame(call uint64, message string) []byte {
	return numbered(`{"t":"result","call":`, call, `,"error":`, jsontext.AppendString(nil, message))
}

func numbered(head string, n uint64, key string, body []byte) []byte {
	const longestNumber = 20
	frame := make([]byte, 0, len(head)+longestNumber+len(key)+len(body)+1)
	frame = strconv.AppendUint(append(frame, head...), n, 10)
	frame = append(append(frame, key...), body...)
	return append(frame, '}')
}

// KickFrame tells a client why it is being disconnected, and not to come back
// by itself.
func KickFrame(reason string) []byte {
	return append(jsontext.AppendString([]byte(`{"t":"kick","reason":`), reason), '}')
}

// TeleportFrame sends a client to the server whose play page is at url.
func TeleportFrame(url, ticket string) []byte {
	frame := jsontext.AppendString([]byte(`{"t":"teleport","url":`), url)
	frame = jsontext.AppendString(append(frame, `,"ticket":`...), ticket)
	return append(frame, '}')
}

// PongFrame answers a Ping.
func PongFrame() []byte { return []byte(`{"t":"pong"}`) }
