package outcome

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

var (
	errorWord   = regexp.MustCompile(`(?i)error|fail|danger|invalid|denied`)
	successWord = regexp.MustCompile(`(?i)(^|[^n])success`) // not "unsuccessful"
)

// decode returns a JSON object or array, or nil for any other body.
func decode(body []byte) (value any) {
	if body = bytes.TrimSpace(body); len(body) == 0 || body[0] != '{' && body[0] != '[' {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.UseNumber()
	if dec.Decode(&value) != nil {
		return nil
	}
	return value
}

// isRecord reports whether an object is the thing itself, whose own "status" or "error" is data.
func isRecord(object map[string]any) bool {
	return object["id"] != nil || object["ID"] != nil || object["uuid"] != nil
}

func (rules *Rules) judgeJSON(data any) Verdict {
	object, _ := data.(map[string]any)
	status, _ := object["status"].(string)
	redirect, _ := object["redirect"].(string)
	code, _ := cmp.Or(number(object["code"]), number(object["status"]), number(object["statusCode"])).Int64()
	said := object["ok"] == true || object["success"] == true
	switch message := jsonMessage(data); {
	case object["ok"] == false, object["success"] == false:
		return jsonFailure(message)
	case said || isRecord(object):
	case flatten(object["error"])+flatten(object["errors"]) != "", object["error"] == true, errorWord.MatchString(status):
		return jsonFailure(message)
	case code >= 400 && code < 600:
		return ForStatus(int(code), message)
	case signInPath.MatchString(redirect):
		return signedOut()
	case redirect != "" && len(object) == 1, code != 0 && code/100 != 2:
		return unconfirmed("the app's answer shows neither success nor failure")
	}
	picked := pick(data, rules.ReadJSON)
	if rules.ReadOnly && picked == nil {
		return Verdict{Result: toolkit.Result{Status: toolkit.Unconfirmed, Message: "The answer holds none of the fields that this tool reads."}}
	}
	if list, ok := picked.([]any); ok {
		picked = map[string]any{"items": list}
	}
	return Verdict{Result: toolkit.Result{Status: toolkit.OK, Data: encode(picked)}}
}

func number(v any) json.Number {
	n, _ := v.(json.Number)
	return n
}

func jsonFailure(message string) Verdict {
	if signInText.MatchString(message) {
		return signedOut()
	}
	return failure(toolkit.Rejected, message)
}

func jsonMessage(data any) string {
	object, _ := data.(map[string]any)
	var parts []string
	for _, key := range []string{"message", "msg", "detail", "reason", "error", "errors"} {
		if text := flatten(object[key]); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "; ")
}

// flatten prints the strings in a value.
func flatten(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		return v
	case []any:
		for _, item := range v {
			parts = append(parts, flatten(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if text := flatten(v[key]); text != "" {
				parts = append(parts, key+": "+text)
			}
		}
	}
	return strings.Join(parts, "; ")
}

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

func encode(value any) json.RawMessage {
	if value == nil {
		return nil
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it came from JSON, or is text
	return bytes.TrimSpace(out.Bytes())
}
