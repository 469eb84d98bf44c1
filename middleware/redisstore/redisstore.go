// Package redisstore lets several instances of an app share call ids, approvals
// and rate limits through Redis 7 or later.
package redisstore

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

// New returns a store whose keys start with "webmcp:".
func New(client redis.UniversalClient) webmcp.Store { return store{client} }

const prefix = "webmcp:"

type store struct{ client redis.UniversalClient }

func (s store) Add(ctx context.Context, key string, value []byte, ttl time.Duration) ([]byte, error) {
	existing, err := s.client.SetArgs(ctx, prefix+key, value, redis.SetArgs{Mode: "NX", Get: true, TTL: ttl}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return []byte(existing), err
}

func (s store) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return s.client.Set(ctx, prefix+key, value, ttl).Err()
}

func (s store) Take(ctx context.Context, key string) (bool, error) {
	removed, err := s.client.Del(ctx, prefix+key).Result()
	return removed == 1, err
}

var count = redis.NewScript(`
local n = redis.call("INCR", KEYS[1])
redis.call("PEXPIRE", KEYS[1], ARGV[1], "NX")
return {n, redis.call("PTTL", KEYS[1])}`)

func (s store) Count(ctx context.Context, key string, window time.Duration) (int, time.Duration, error) {
	reply, err := count.Run(ctx, s.client, []string{prefix + key}, window.Milliseconds()).Int64Slice()
	if err != nil {
		return 0, 0, err
	}
	return int(reply[0]), time.Duration(reply[1]) * time.Millisecond, nil
}
