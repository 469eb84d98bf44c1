package assets

import "testing"

func TestSizes(t *testing.T) {
	for name, limit := range map[string]int{"loader.js": 450, "runtime.js": 8 << 10, "call.js": 8 << 10} {
		size := len(Load().Files[name].Gzip)
		if t.Logf("%s: %d bytes gzipped", name, size); size > limit || size == 0 {
			t.Errorf("%s is over its limit of %d", name, limit)
		}
	}
}
