package assets

import (
	"regexp"
	"slices"
	"strings"
)

var (
	importLine = regexp.MustCompile(`(?m)^import \{([^}]*)\} from "\./([\w-]+\.js)";$`)
	exportWord = regexp.MustCompile(`(?m)^export `)
	identifier = regexp.MustCompile(`\w+`)
)

// A linker joins modules into one. So top-level names must differ across modules,
// and imports are never renamed.
type linker struct {
	code     []byte
	modules  []string
	core     []string // the modules that runtime.js already has
	fromCore []string // the names that are needed of those
}

func (l *linker) include(name string, isEntry bool) {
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
			l.include(module, false)
		}
	}
	if source = importLine.ReplaceAll(source, nil); !isEntry {
		source = exportWord.ReplaceAll(source, nil)
	}
	l.code = append(l.code, source...)
}

// bundle returns an entry with all that it imports. call.js shares the modules of runtime.js, and with them their state.
func bundle(entry string) []byte {
	var runtime, other linker
	runtime.include("runtime.js", true)
	call := linker{core: runtime.modules}
	call.include("call.js", true)
	shared := "{" + strings.Join(slices.Compact(slices.Sorted(slices.Values(call.fromCore))), ",") + "}"
	switch entry {
	case "runtime.js":
		return append(runtime.code, "export "+shared...)
	case "call.js":
		return append([]byte("import "+shared+` from "./runtime.js";`), call.code...)
	}
	other.include(entry, true)
	return other.code
}
