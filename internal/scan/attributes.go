package scan

import "iter"

// Attributes yields the names and raw values of a whole tag, as written.
func Attributes(tag []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for i := skipUntil(tag, 2, endsName); ; {
			var name, value []byte
			if name, value, i = attribute(tag, i); name == nil || !yield(name, value) {
				return
			}
		}
	}
}

func attribute(tag []byte, i int) (name, value []byte, next int) {
	for i < len(tag) && (tag[i] == '/' || classes[tag[i]]&space != 0) {
		i++
	}
	if i >= len(tag)-1 {
		return nil, nil, i
	}
	end := skipUntil(tag, i+1, endsAttribute)
	for tag[end] == '-' {
		end = skipUntil(tag, end+1, endsAttribute)
	}
	name = tag[i:end]
	if i = skipSpace(tag, end); tag[i] != '=' {
		return name, tag[i:i], i
	}
	if i = skipSpace(tag, i+1); tag[i] == '"' || tag[i] == '\'' {
		end = find(tag, i+1, tag[i])
		return name, tag[i+1 : end], end + 1
	}
	end = skipUntil(tag, i, endsValue)
	return name, tag[i:end], end
}

// Attribute returns the raw value of the named attribute, or nil if the tag has none.
func Attribute(tag []byte, name string) []byte {
	for n, value := range Attributes(tag) {
		if Is(n, name) {
			return value
		}
	}
	return nil
}

// Is reports whether text is the lower-case word, in any case.
func Is(text []byte, word string) bool { return len(text) == len(word) && starts(text, word) == yes }

// AfterName returns the offset in a start tag at which attributes can be inserted.
func AfterName(tag []byte) int { return skipUntil(tag, 2, endsName) }
