package outcome

import "strings"

// pick keeps the members at the dotted paths. A path applies to each item of a list.
func pick(value any, paths []string) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, 0, len(v))
		for _, item := range v {
			if picked := pick(item, paths); picked != nil {
				items = append(items, picked)
			}
		}
		if len(paths) > 0 && (len(items) > 0 || len(v) == 0) {
			return items
		}
	case map[string]any:
		below, picked := map[string][]string{}, map[string]any{}
		for _, path := range paths {
			key, rest, nested := strings.Cut(path, ".")
			if member, ok := v[key]; ok && (!nested || member == nil) {
				picked[key] = member
			} else if ok {
				below[key] = append(below[key], rest)
			}
		}
		for key, rests := range below {
			if member := pick(v[key], rests); member != nil {
				picked[key] = member
			}
		}
		if len(picked) > 0 {
			return picked
		}
	}
	return nil
}
