// Package redistest runs a real redis-server for a test.
package redistest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// A Server listens on a socket in its own folder, and writes every change to disk.
type Server struct {
	t   testing.TB
	dir string
	cmd *exec.Cmd
}

// Start starts a server that ends with the test.
func Start(t testing.TB) *Server {
	s := &Server{t: t, dir: t.TempDir()}
	s.Restart()
	t.Cleanup(s.Kill)
	return s
}

// Client returns a new connection pool.
func (s *Server) Client() *redis.Client {
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: s.socket(), DialerRetries: 1})
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

// Restart starts the server again with the data that it had.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	cmd := exec.Command("redis-server", "--port", "0", "--unixsocket", s.socket(), "--dir", s.dir, "--appendonly", "yes", "--save", "")
	if err := cmd.Start(); err != nil {
		s.t.Fatalf("these tests need redis-server; run make test: %v", err)
	}
	s.cmd = cmd
	for deadline := time.Now().Add(10 * time.Second); !s.answers(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("redis-server did not start")
		}
	}
}

// answers looks for the socket first, because the client logs each dial that fails.
func (s *Server) answers() bool {
	_, err := os.Stat(s.socket())
	return err == nil && s.Client().Ping(context.Background()).Err() == nil
}

func (s *Server) socket() string { return filepath.Join(s.dir, "r.sock") }
