package memstore

import (
	"strconv"
	"testing"
	"time"
)

func TestMemoryIsBoundedAndRecentKeysStay(t *testing.T) {
	var s Store
	value := make([]byte, 1000)
	const n = 100_000
	for i := range n {
		_ = s.Set(t.Context(), strconv.Itoa(i), value, time.Hour)
	}
	if kept := len(s.values.young) + len(s.values.old); kept*len(value) > 2*maxBytes {
		t.Errorf("%d values are kept", kept)
	}
	for i := n - 3000; i < n; i++ {
		if existing, _ := s.Add(t.Context(), strconv.Itoa(i), value, time.Hour); existing == nil {
			t.Fatalf("key %d was dropped", i)
		}
	}
}
