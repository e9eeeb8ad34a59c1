package main

import (
	"encoding/json"
	"slices"
	"time"
)

// A socket is one player's WebSocket. Both systems' are on one library, and are driven by one loop.
type socket interface {
	// call calls a script's function, and waits for its answer. Both are JSON lists.
	call(name, args string) string
	close()
}

// A gateway is a server that players can connect to.
type gateway interface{ dial() socket }

// ask calls a function that answers with one number.
func (s scope) ask(on socket, name string, args ...any) float64 {
	var answer [1]float64
	s.check(json.Unmarshal([]byte(on.call(name, s.list(args...))), &answer))
	return answer[0]
}

func (s scope) list(items ...any) string {
	text, err := json.Marshal(append([]any{}, items...))
	s.check(err)
	return string(text)
}

// withSockets gives fn a number of connections.
func (s scope) withSockets(g gateway, count int, fn func([]socket)) {
	sockets := make([]socket, count)
	for some := range slices.Chunk(sockets, 100) {
		s.each(len(some), func(i int) { some[i] = g.dial() })
	}
	fn(sockets)
	for _, socket := range sockets {
		socket.close()
	}
}

// callInLoop has each connection call a function again as soon as it answers. It
// returns the calls a second, and each one's milliseconds.
func (b bench) callInLoop(s server, name string, connections int) (rate float64, took []float64) {
	b.withSockets(s.(gateway), connections, func(sockets []socket) {
		each := make([][]float64, connections)
		began := time.Now()
		b.each(connections, func(i int) {
			for sent := time.Now(); sent.Sub(began) < b.duration || len(each[i]) == 0; sent = time.Now() {
				sockets[i].call(name, "[]")
				each[i] = append(each[i], millisecondsSince(sent))
			}
		})
		seconds := time.Since(began).Seconds()
		took = slices.Concat(each...)
		rate = float64(len(took)) / seconds
	})
	return rate, took
}

func roundTrips(name string, connections int) measure {
	return func(b bench, s server) float64 {
		rate, _ := b.callInLoop(s, name, connections)
		return rate
	}
}

func slowRoundTrip(name string, connections int) measure {
	return func(b bench, s server) float64 {
		_, took := b.callInLoop(s, name, connections)
		return quantile(took, 0.99)
	}
}

// socketMemory opens a connection for every second profile, on a new server.
func socketMemory(b bench, s server) (kilobytes float64) {
	restart(s)
	b.awaitIdle(s)
	before := s.process().Resident()
	b.withSockets(s.(gateway), b.profiles/2, func(sockets []socket) {
		time.Sleep(b.duration)
		kilobytes = float64(s.process().Resident()-before) / 1e3 / float64(len(sockets))
	})
	return kilobytes
}
