package console

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"moudserver/admin/operator"
	"moudserver/persist/backend/single/sqlite"
)

// AddressFile is the file, beside world.sqlite, in which a running server stores its Client.
const AddressFile = "world.console"

// A Client reaches the console of a running server.
type Client struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Find returns a client of the server that runs on the world.sqlite in dir, or nil if none does.
func Find(dir string) (*Client, error) {
	path := filepath.Join(dir, AddressFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if held, err := lockIsHeld(dir); !held {
		return nil, err // a server that was killed left the file behind
	}
	var c Client
	if json.Unmarshal(text, &c) != nil || !strings.HasPrefix(c.URL, "http://") || !isLoopback(strings.TrimPrefix(c.URL, "http://")) {
		return nil, fmt.Errorf("%s does not name a console on this machine; restart the server to write it again", path)
	}
	return &c, nil
}

func lockIsHeld(dir string) (bool, error) {
	if target, err := filepath.EvalSymlinks(filepath.Join(dir, sqlite.FileName)); err == nil {
		dir = filepath.Dir(target)
	}
	lock := flock.New(filepath.Join(dir, sqlite.LockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free && err == nil, err
}

// WriteAddress writes the AddressFile in dir. Only its owner may read it.
func (c Client) WriteAddress(dir string) error {
	file, err := os.CreateTemp(dir, AddressFile+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(c), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, AddressFile))
}

// Post sends body to a path of the console, such as "/api/do", and returns the
// reply for the caller to close. What a handler gave to Fail comes as the error.
func (c *Client) Post(ctx context.Context, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the running server did not answer: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var failed failure
	if json.NewDecoder(response.Body).Decode(&failed) != nil {
		return nil, fmt.Errorf("the running server answered %s", response.Status)
	}
	return nil, errors.New(failed.Error)
}

// Do implements operator.Doer.
func (c *Client) Do(ctx context.Context, r operator.Request) (json.RawMessage, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	reply, err := c.Post(ctx, "/api/do", bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	return io.ReadAll(reply)
}
