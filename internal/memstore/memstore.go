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
	expires time.Duration // on the clock
}

var epoch = time.Now()

// clock reads only the monotonic time, at half the cost of time.Now.
func clock() time.Duration { return time.Since(epoch) }

// generations drops the older half of its entries when the newer half is full.
type generations struct {
	mu           sync.Mutex
	young, old   map[string]*entry
	youngInBytes int
}

func (g *generations) get(key string, now time.Duration) *entry {
	e := g.young[key]
	if e == nil {
		e = g.old[key]
	}
	if e == nil || now >= e.expires {
		return nil
	}
	return e
}

// keep returns the key's entry in the newer half, moving or making it.
func (g *generations) keep(key string) *entry {
	e := g.young[key]
	if e != nil {
		return e
	}
	if e = g.old[key]; e == nil {
		e = new(entry)
	}
	if g.young == nil || g.youngInBytes > maxBytes {
		g.old, g.young, g.youngInBytes = g.young, map[string]*entry{}, 0
	}
	g.young[key] = e
	g.youngInBytes += len(key) + len(e.value) + entryOverhead
	return e
}

func (g *generations) put(key string, value []byte, expires time.Duration) {
	e := g.keep(key)
	g.youngInBytes += len(value) - len(e.value)
	e.value, e.expires = value, expires
}

// Store keeps counters apart from values, so that a flood of one cannot evict the other.
// The zero value is ready.
type Store struct{ values, counters generations }

// Add stores the value unless the key is taken, and then returns what it holds.
func (s *Store) Add(_ context.Context, key string, value []byte, ttl time.Duration) ([]byte, error) {
	now := clock()
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	if e := s.values.get(key, now); e != nil {
		return e.value, nil
	}
	s.values.put(key, value, now+ttl)
	return nil, nil
}

// Set stores the value.
func (s *Store) Set(_ context.Context, key string, value []byte, ttl time.Duration) error {
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	s.values.put(key, value, clock()+ttl)
	return nil
}

// Take removes the key and reports whether it was there.
func (s *Store) Take(_ context.Context, key string) (bool, error) {
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	ok := s.values.get(key, clock()) != nil
	if e, young := s.values.young[key]; young {
		s.values.youngInBytes -= len(key) + len(e.value) + entryOverhead
	}
	delete(s.values.young, key)
	delete(s.values.old, key)
	return ok, nil
}

// Count adds one to the key's counter, which restarts after the window.
func (s *Store) Count(_ context.Context, key string, window time.Duration) (int, time.Duration, error) {
	now := clock()
	s.counters.mu.Lock()
	defer s.counters.mu.Unlock()
	e := s.counters.keep(key)
	if now >= e.expires {
		e.count, e.expires = 0, now+window
	}
	e.count++
	return e.count, e.expires - now, nil
}
