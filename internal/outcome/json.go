package outcome

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

var (
	errorWords   = strings.Fields("error errors err fail failed failure danger invalid denied rejected unsuccessful")
	successWords = strings.Fields("success successful successfully")
	doneWords    = append(strings.Fields("ok done created updated deleted saved added removed"), successWords...)
	doubtWords   = append(strings.Fields("not no t cannot unable already must never"), errorWords...) // t as in "couldn't"

	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// hasWord looks for whole words, also in camelCase: "invalidateList" has no "invalid".
func hasWord(text string, words []string) bool {
	return slices.ContainsFunc(word.FindAllString(text[:min(len(text), 1000)], -1), func(w string) bool { return slices.Contains(words, strings.ToLower(w)) })
}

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

// envelopeKeys are the members that speak of the request. Any other is data.
var envelopeKeys = strings.Fields("ok success status statuscode code result error errors err message msg detail details reason field fields redirect title type")

// envelope returns an object's members that speak of the request, in lower case, and whether it has data too.
func envelope(data any) (members map[string]any, hasData bool) {
	object, isObject := data.(map[string]any)
	members, hasData = map[string]any{}, !isObject
	for key, value := range object {
		key = strings.ToLower(key)
		if slices.Contains(envelopeKeys, key) {
			members[key] = value
		}
		_, nested := value.(map[string]any)
		hasData = hasData || value != nil && (members[key] == nil || key == "result" && nested)
	}
	return members, hasData
}

// flag reads a member that says yes or no.
func flag(value any) (yes, no bool) {
	text, _ := value.(string)
	oneWord := !strings.Contains(text, " ")
	return value == true || oneWord && hasWord(text, doneWords), value == false || oneWord && hasWord(text, errorWords)
}

func isEmpty(value any) bool {
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	return value == nil || value == false || value == "" || value == json.Number("0") || isList && len(list) == 0 || isObject && len(object) == 0
}

func (rules *Rules) judgeJSON(data any, status int) Verdict {
	said, hasData := envelope(data)
	var yes, no bool
	for _, key := range []string{"ok", "success"} {
		if value, present := said[key]; present {
			yes, no = yes || !isEmpty(value), no || isEmpty(value) || value == "false"
		}
	}
	// Beside data, a status may be the record's own, such as that of a build.
	statusYes, statusNo := flag(said["status"])
	if said["status"] == nil {
		statusYes, statusNo = flag(said["result"])
	}
	code, _ := cmp.Or(number(said["code"]), number(said["status"]), number(said["statuscode"])).Int64()
	hasError := !isEmpty(said["error"]) || !isEmpty(said["errors"]) || !isEmpty(said["err"])
	redirect, _ := said["redirect"].(string)
	picked := pick(data, rules.ReadJSON)
	switch message := jsonMessage(data); {
	case no, !yes && !hasData && (hasError || statusNo):
		return jsonFailure(message)
	case !yes && !hasData && code >= 400 && code < 600:
		return ForStatus(int(code), message)
	case rules.ReadOnly && picked == nil && isSignIn(redirect), !yes && !hasData && isSignIn(redirect):
		return signedOut()
	case rules.ReadOnly && picked == nil:
		return Verdict{Result: toolkit.Result{Status: toolkit.Unconfirmed, Message: "The answer holds none of the fields that this tool reads."}}
	case rules.ReadOnly || yes || status == http.StatusCreated:
	case hasError || statusNo:
		return unconfirmed("the app answered with both data and an error: " + message)
	case !hasData && !statusYes && code/100 != 2 && (!hasWord(message, doneWords) || hasWord(message, doubtWords)):
		return unconfirmed(noEvidence)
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
	object, _ := envelope(data)
	var parts []string
	for _, key := range []string{"message", "msg", "detail", "reason", "error", "errors", "err"} {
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
