// Package memstore is the default store: one process, bounded memory.
package memstore

import (
	"context"
	"sync"
	"time"
)

const (
	// maxBytes bounds a generation; at most two are alive.
	maxBytes      = 4 << 20
	entryOverhead = 128
)

type entry struct {
	value   []byte
	count   int
	expires time.Time
}

// generations drops the older half of its entries when the newer half is full.
type generations struct {
	mu           sync.Mutex
	young, old   map[string]entry
	youngInBytes int
}

func (g *generations) get(key string, now time.Time) (entry, bool) {
	e, ok := g.young[key]
	if !ok {
		e, ok = g.old[key]
	}
	return e, ok && now.Before(e.expires)
}

func (g *generations) put(key string, e entry) {
	if previous, ok := g.young[key]; ok {
		g.youngInBytes += len(e.value) - len(previous.value)
	} else {
		if g.young == nil || g.youngInBytes > maxBytes {
			g.old, g.young, g.youngInBytes = g.young, map[string]entry{}, 0
		}
		g.youngInBytes += len(key) + len(e.value) + entryOverhead
	}
	g.young[key] = e
}

// Store keeps counters apart from values, so that a flood of one cannot evict the other.
// The zero value is ready.
type Store struct{ values, counters generations }

// Add stores the value unless the key is taken, and then returns what it holds.
func (s *Store) Add(_ context.Context, key string, value []byte, ttl time.Duration) ([]byte, error) {
	now := time.Now()
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	if e, ok := s.values.get(key, now); ok {
		return e.value, nil
	}
	s.values.put(key, entry{value: value, expires: now.Add(ttl)})
	return nil, nil
}

// Set stores the value.
func (s *Store) Set(_ context.Context, key string, value []byte, ttl time.Duration) error {
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	s.values.put(key, entry{value: value, expires: time.Now().Add(ttl)})
	return nil
}

// Take removes the key and reports whether it was there.
func (s *Store) Take(_ context.Context, key string) (bool, error) {
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	_, ok := s.values.get(key, time.Now())
	if e, young := s.values.young[key]; young {
		s.values.youngInBytes -= len(key) + len(e.value) + entryOverhead
	}
	delete(s.values.young, key)
	delete(s.values.old, key)
	return ok, nil
}

// Count adds one to the key's counter, which restarts after the window.
func (s *Store) Count(_ context.Context, key string, window time.Duration) (int, time.Duration, error) {
	now := time.Now()
	s.counters.mu.Lock()
	defer s.counters.mu.Unlock()
	e, ok := s.counters.get(key, now)
	if !ok {
		e = entry{expires: now.Add(window)}
	}
	e.count++
	s.counters.put(key, e)
	return e.count, e.expires.Sub(now), nil
}
