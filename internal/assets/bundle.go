package assets

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	importLine = regexp.MustCompile(`(?m)^import \{([^}]*)\} from "\./([\w-]+\.js)";$`)
	exportLine = regexp.MustCompile(`(?m)^export ((?:async )?(function|const|let) (\w+))`)
	identifier = regexp.MustCompile(`\w+`)
)

// A linker joins modules into one. So top-level names must differ across modules,
// and imports are never renamed.
type linker struct {
	code      []byte
	modules   []string
	exports   []string // of the last module
	variables []string // exported with let
	core      []string // the modules that runtime.js already has
	fromCore  []string // the names that are needed of those
}

func (l *linker) include(name string) {
	if slices.Contains(l.modules, name) {
		return
	}
	l.modules = append(l.modules, name)
	source, err := sources.ReadFile("js/" + name)
	if err != nil {
		panic("webmcp: " + err.Error())
	}
	for _, m := range importLine.FindAllSubmatch(source, -1) {
		if module := string(m[2]); slices.Contains(l.core, module) {
			l.fromCore = append(l.fromCore, identifier.FindAllString(string(m[1]), -1)...)
		} else {
			l.include(module)
		}
	}
	l.exports = nil
	for _, m := range exportLine.FindAllSubmatch(source, -1) {
		if l.exports = append(l.exports, string(m[3])); string(m[2]) == "let" {
			l.variables = append(l.variables, string(m[3]))
		}
	}
	l.code = append(l.code, exportLine.ReplaceAll(importLine.ReplaceAll(source, nil), []byte("$1"))...)
}

// module puts the code into a function, because the minifier shortens no name outside one.
func (l *linker) module(before, after string) []byte {
	if l.exports == nil {
		return l.code // the loader, which is a classic script
	}
	names := strings.Join(l.exports, ",")
	return fmt.Appendf(nil, "export const [%s] = (() => {%s%s%s return [%s]})();", names, before, l.code, after, names)
}

// bundle returns an entry with all that it imports. call.js shares the modules of runtime.js, and with them their state.
func bundle(entry string) []byte {
	var runtime, other linker
	runtime.include("runtime.js")
	call := linker{core: runtime.modules}
	call.include("call.js")
	for _, name := range runtime.variables {
		if slices.Contains(call.fromCore, name) {
			panic("webmcp: call.js would get a copy of the variable " + name + "; export a function")
		}
	}
	shared := "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(call.fromCore))), ",") + "]"
	switch entry {
	case "runtime.js":
		runtime.exports = append(runtime.exports, "shared")
		return runtime.module("", "const shared = "+shared+";")
	case "call.js":
		return append([]byte(`import {shared} from "./runtime.js";`), call.module("const "+shared+" = shared;", "")...)
	}
	other.include(entry)
	return other.module("", "")
}
