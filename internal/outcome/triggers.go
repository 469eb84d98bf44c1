package outcome

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// triggers returns the events of htmx's response headers, each with its detail.
func triggers(h http.Header) map[string]any {
	events := map[string]any{}
	for _, name := range []string{"Hx-Trigger", "Hx-Trigger-After-Swap", "Hx-Trigger-After-Settle"} {
		if object, ok := decode([]byte(h.Get(name))).(map[string]any); ok {
			maps.Copy(events, object)
		} else if h.Get(name) != "" {
			for event := range strings.SplitSeq(h.Get(name), ",") {
				events[strings.TrimSpace(event)] = nil
			}
		}
	}
	return events
}

// clearing matches events such as "clearErrors", which report no error.
var clearing = regexp.MustCompile(`(?i)^(clear|hide|reset|remove|dismiss)`)

// judgeTriggers looks for an event whose name or level says error or success.
func judgeTriggers(h http.Header) (v Verdict, decided bool) {
	events := triggers(h)
	for _, name := range slices.Sorted(maps.Keys(events)) {
		level := name
		detail, _ := events[name].(map[string]any)
		for _, key := range []string{"level", "type", "kind", "variant", "status", "severity", "icon"} {
			level += " " + flatten(detail[key])
		}
		switch text := cmp.Or(jsonMessage(detail), flatten(events[name])); {
		case clearing.MatchString(name):
		case hasWord(level, errorWords):
			v = jsonFailure(text)
			v.Notice = text
			return v, true
		case hasWord(level, successWords):
			v.Status, v.Notice, decided = toolkit.OK, text, true
		}
	}
	return v, decided
}

func triggerMessage(h http.Header) string {
	v, _ := judgeTriggers(h)
	return v.Message
}
