// Package assets builds the browser runtime from its modules, once, at start-up.
package assets

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"sync"

	"github.com/tdewolff/minify/v2/js"
)

//go:embed js/*.js
var sources embed.FS

// Names are the files that browsers load. Each is joined with the modules that it imports.
var Names = []string{"loader.js", "runtime.js", "call.js", "dialog.js", "inspector.js"}

// A File is one minified script.
type File struct{ Text, Gzip []byte }

// A Set is the scripts, by name, and a hash of them all.
type Set struct {
	Hash  string
	Files map[string]File
}

// Load returns the scripts.
var Load = sync.OnceValue(func() Set {
	set, hash := Set{Files: map[string]File{}}, sha256.New()
	for _, name := range Names {
		var text, zipped bytes.Buffer
		if err := js.Minify(nil, &text, bytes.NewReader(bundle(name)), nil); err != nil {
			panic("webmcp: minifying " + name + ": " + err.Error())
		}
		w, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
		_, _ = w.Write(text.Bytes()) // a Buffer takes every write
		_ = w.Close()
		hash.Write(text.Bytes())
		set.Files[name] = File{text.Bytes(), zipped.Bytes()}
	}
	set.Hash = hex.EncodeToString(hash.Sum(nil)[:6])
	return set
})
