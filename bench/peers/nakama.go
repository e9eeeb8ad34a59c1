package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"moudserver/internal/jsontext"
	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

// nakamaVMs is the size of Nakama's pool of Lua VMs, and so the most callers that it runs at once.
const nakamaVMs = 64

// nakamaServer is Nakama on nakama.lua, with telemetry off and every address on loopback.
type nakamaServer struct {
	bench
	dir, database string
	port          int // of the players' gateway
	running       *harness.Process
	token         func() (string, error)
}

func newNakama(b bench) *nakamaServer {
	// Nakama listens on the port below its gateway's too, and on the third below its console's.
	n := &nakamaServer{bench: b, dir: b.TempDir(), database: b.postgres.newDatabase(b.scope), port: b.freePorts(6) + 1}
	for _, file := range []string{workloadsFile, harness.Path("bench", "peers", "nakama.lua")} {
		harness.Save(b, n.dir, "modules/"+strings.Replace(filepath.Base(file), "nakama", "main", 1), b.read(file))
	}
	if out, err := n.command("migrate", "up").CombinedOutput(); err != nil {
		b.Fatalf("nakama migrate: %v\n%s", err, out)
	}
	return n
}

func (n *nakamaServer) command(args ...string) *exec.Cmd {
	cmd := exec.Command(n.nakama, append(args, "--data_dir", n.dir, "--database.address", strings.TrimPrefix(n.database, "postgres://"))...)
	cmd.Env = append(os.Environ(), "NAKAMA_TELEMETRY=0")
	return cmd
}

func (n *nakamaServer) start() {
	n.running = harness.StartCommand(n, n.command(
		"--socket.address", "127.0.0.1", "--socket.port", strconv.Itoa(n.port),
		"--console.address", "127.0.0.1", "--console.port", strconv.Itoa(n.port+4), "--metrics.prometheus_port", "0",
		"--runtime.lua_max_count", strconv.Itoa(nakamaVMs), "--session.token_expiry_sec", "3600"))
	n.running.Stdout.Await("Startup done")
	n.token = sync.OnceValues(n.signIn)
}

func (n *nakamaServer) stop()                     { n.running.Stop() }
func (n *nakamaServer) process() *harness.Process { return n.running }

// fill writes scores straight into PostgreSQL, since a million calls would take minutes.
func (n *nakamaServer) fill(data string, keys int) {
	if data == "profiles" {
		n.withSockets(n, 10, func(sockets []socket) {
			n.each(10, func(i int) { n.ask(sockets[i], "fill", data, keys*i/10+1, keys*(i+1)/10) })
		})
		return
	}
	n.stop()
	pgtest.Exec(n, n.database, fmt.Sprintf(`SET session_replication_role = replica;
		INSERT INTO leaderboard_record (leaderboard_id, owner_id, score)
		SELECT 'scores', ('00000000-0000-4000-8000-' || lpad(n::text, 12, '0'))::uuid, 1 + floor(random() * 1e6)
		FROM generate_series(1, %d) n`, keys))
	pgtest.Exec(n, n.database, "VACUUM ANALYZE leaderboard_record")
	pgtest.Exec(n, n.database, "CHECKPOINT")
	n.start()
	n.running.Stdout.Find(ranksLoaded)
}

var ranksLoaded = regexp.MustCompile("rank cache initialization completed")

func (n *nakamaServer) rate(l load) (rate float64) {
	n.running.Stdout.Find(ranksLoaded)
	callers := min(l.callers, nakamaVMs)
	n.withSockets(n, callers, func(sockets []socket) {
		rate = perSecond(func() (total float64) {
			counts, deadline := make([]float64, callers), float64(time.Now().Add(l.duration).UnixMilli())/1000
			n.each(callers, func(i int) { counts[i] = n.ask(sockets[i], "run", l.work, l.keys, deadline) })
			for _, count := range counts {
				total += count
			}
			return total
		})
	})
	return rate
}

// signIn makes the session that all connections share. Nakama says that it has
// started just before it listens, so this tries for a while.
func (n *nakamaServer) signIn() (string, error) {
	url := fmt.Sprintf("http://defaultkey:@127.0.0.1:%d/v2/account/authenticate/device?create=true", n.port)
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		var session struct{ Token string }
		response, err := http.Post(url, "application/json", strings.NewReader(`{"id":"the-benchmark"}`))
		if err == nil {
			err = json.NewDecoder(response.Body).Decode(&session)
			response.Body.Close()
		}
		if session.Token != "" {
			return session.Token, nil
		} else if time.Since(began) > 10*time.Second {
			return "", errors.Join(errors.New("could not sign in to Nakama"), err)
		}
	}
}

type nakamaSocket struct {
	scope
	conn  *websocket.Conn
	frame bytes.Buffer
}

func (n *nakamaServer) dial() socket {
	token, err := n.token()
	n.check(err)
	conn, _, err := websocket.Dial(n.ctx, fmt.Sprintf("ws://127.0.0.1:%d/ws?token=%s", n.port, token), nil)
	n.check(err)
	return &nakamaSocket{scope: n.scope, conn: conn}
}

func (s *nakamaSocket) call(name, args string) string {
	request := append(jsontext.AppendString(append(make([]byte, 0, 128), `{"cid":"1","rpc":{"id":"`+name+`","payload":`...), args), "}}"...)
	s.check(s.conn.Write(context.Background(), websocket.MessageText, request))
	for {
		_, reader, err := s.conn.Reader(context.Background())
		s.check(err)
		s.frame.Reset()
		_, err = s.frame.ReadFrom(reader)
		s.check(err)
		if !bytes.Contains(s.frame.Bytes(), []byte(`"cid"`)) {
			continue // a presence event, and not the answer
		}
		_, payload, ok := bytes.Cut(s.frame.Bytes(), []byte(`"payload":`))
		if !ok {
			s.Fatal("Nakama answered", s.frame.String())
		}
		scanner := jsontext.NewScanner(payload)
		scanner.Peek()
		return string(scanner.Text())
	}
}

func (s *nakamaSocket) close() { _ = s.conn.CloseNow() }
