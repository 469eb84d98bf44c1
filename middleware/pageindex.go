package webmcp

import (
	"slices"
	"strings"
)

// A pageIndex finds a page's tools at a cost that follows the page, not the app.
type pageIndex struct {
	exact    map[string][]*tool
	prefixes []prefixTools
	// byForm counts the tools without Pages, which any page may turn out to have.
	byForm         int
	byFormPersonal bool
	bySelector     []*tool
	choices        bool // some tool has Choices, which a page asks for only once
}

type prefixTools struct {
	prefix string
	tools  []*tool
}

func (x *pageIndex) add(t *tool) {
	x.choices = x.choices || t.Choices != nil
	if t.form != nil {
		x.bySelector = append(x.bySelector, t)
	}
	if t.Pages == nil {
		x.byForm++
		x.byFormPersonal = x.byFormPersonal || t.personal()
	}
	for _, pattern := range t.Pages {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		i := slices.IndexFunc(x.prefixes, func(p prefixTools) bool { return p.prefix == prefix })
		switch {
		case !isPrefix && x.exact == nil:
			x.exact = map[string][]*tool{pattern: {t}}
		case !isPrefix:
			x.exact[pattern] = append(x.exact[pattern], t)
		case i < 0:
			x.prefixes = append(x.prefixes, prefixTools{prefix, []*tool{t}})
		default:
			x.prefixes[i].tools = append(x.prefixes[i].tools, t)
		}
	}
}

// on returns the tools whose Pages cover a route pattern. The caller must not change the slice.
func (x *pageIndex) on(path string) []*tool {
	tools := slices.Clip(x.exact[path])
	for _, p := range x.prefixes {
		if !hasPagePrefix(path, p.prefix) {
			continue
		}
		if tools == nil {
			tools = slices.Clip(p.tools)
			continue
		}
		earlier := tools
		for _, t := range p.tools {
			if len(t.Pages) == 1 || !slices.Contains(earlier, t) {
				tools = append(tools, t)
			}
		}
	}
	return tools
}

// hasPagePrefix lets "/admin/*" cover "/admin" too.
func hasPagePrefix(path, prefix string) bool {
	return strings.HasPrefix(path, prefix) || path == strings.TrimSuffix(prefix, "/")
}

func coversPage(pattern, path string) bool {
	prefix, isPrefix := strings.CutSuffix(pattern, "*")
	return pattern == path || isPrefix && hasPagePrefix(path, prefix)
}
