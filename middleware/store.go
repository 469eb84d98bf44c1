package webmcp

import (
	"context"
	"time"
)

// A Store keeps the library's only state: call ids, approvals and rate limits.
// All of it expires within minutes. Each method must be atomic across every
// instance of the app.
type Store interface {
	// Add stores a value, which is never empty, and returns nil. If the key is taken
	// it changes nothing and returns the value that is there.
	Add(ctx context.Context, key string, value []byte, ttl time.Duration) (existing []byte, err error)
	// Set stores a value.
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error
	// Take removes a key and reports whether it was there.
	Take(ctx context.Context, key string) (bool, error)
	// Count adds one to a counter that lasts for the window from its first count.
	// It returns the count and the time left.
	Count(ctx context.Context, key string, window time.Duration) (n int, left time.Duration, err error)
}
