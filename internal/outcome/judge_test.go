package outcome

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
)

const login = `<form action=/login><input name=user><input type=password></form>`

func TestJudge(t *testing.T) {
	rules := Rules{Success: cascadia.MustCompile(".flash.ok, #list, body:empty"), Failure: cascadia.MustCompile(".error")}
	for _, c := range []struct {
		want     string
		status   int
		header   string
		body     string
		response Response
	}{
		{want: "unconfirmed", body: "<p>Hello"},
		{want: "ok", body: `<p class="flash ok">Saved<p class=error></p><p class=error hidden>Old`},
		{want: "rejected Taken", body: `<ul id=list><li>a</ul><p class=error>Taken`},
		{want: "unconfirmed", body: `<p class="flash ok">Saved<p class=error>Taken`},
		{want: "rejected Taken", body: `<tr><td class=error>Taken`},
		{want: "ok", status: 201},
		{want: "ok", status: 204},
		{want: "ok", response: Response{HTMX: true}},
		{want: "internal The app failed.", status: 500, body: `{"message":"secret"}`},
		{want: "invalid_input title: is required", status: 400, body: `{"errors":{"title":["is required"]}}`},
		{want: "unconfirmed", status: 404, response: Response{Landing: true}},

		{want: "unauthenticated", body: login},
		{want: "unauthenticated", status: 302, header: "Location: /", response: Response{Blocked: true}},
		{want: "unauthenticated", body: "<p>Use your key", response: Response{Landing: true, Path: "/users/sign_in"}},
		{want: "ok", body: login + `<p class="flash ok">Welcome`, response: Response{Landing: true, Path: "/login"}},
		{want: "unconfirmed", body: "<nav>" + login + "</nav>"},
		{want: "unconfirmed", body: `<form action=/password><input type=password><input type=password></form>`},
		{want: "unconfirmed", body: "<p>Note", response: Response{Landing: true, Path: "/notes/fix-auth"}},
		{want: "unconfirmed follow", status: 303, header: "Location: /login"},

		{want: "rejected No.", header: `HX-Trigger: {"showError":"No."}`},
		{want: "rejected No.", header: `HX-Trigger: {"toast":{"level":"danger","message":"No."}}`},
		{want: "rejected", header: "HX-Trigger: passwordResetError"},
		{want: "ok", header: `HX-Trigger-After-Swap: {"toast":{"type":"success"}}`},
		{want: "ok", header: "HX-Trigger: invalidateList, clearErrors", body: "<ul id=list><li>a"},
		{want: "rejected No.", header: "HX-Retarget: #form-errors", body: `<p>No.</p><p hx-swap-oob=true>secret</p>`},
		{want: "unconfirmed follow", header: `HX-Location: {"path":"/list"}`},

		{want: "ok", body: `{"id":7,"title":"a"}`},
		{want: "ok", body: `{"Success":true}`},
		{want: "ok", body: `{"message":"Todo updated"}`},
		{want: "ok", body: `{"status":"ok","error":null,"errors":[]}`},
		{want: "rejected no", body: `{"Success":false,"Error":"no"}`},
		{want: "rejected", body: `{"status":false}`},
		{want: "rejected", body: `{"success":0}`},
		{want: "rejected", body: `{"result":"error"}`},
		{want: "rejected no", body: `{"err":"no"}`},
		{want: "rejected", body: `{"error":{"code":17}}`},
		{want: "forbidden", body: `{"code":403,"data":null}`},
		{want: "unauthenticated", body: `{"ok":false,"error":"Please log in"}`},
		{want: "unconfirmed", body: `{"message":"Title is required"}`},
		{want: "unconfirmed", body: `{"message":"It could not be saved"}`},
		{want: "unconfirmed", body: `{"error":"duplicate","id":7}`},
		{want: "unconfirmed", body: `{"imported":9,"errors":["row 2"]}`},
	} {
		r := c.response
		name, value, _ := strings.Cut(c.header, ": ")
		r.Status, r.Body, r.Header = cmp.Or(c.status, 200), []byte(c.body), http.Header{http.CanonicalHeaderKey(name): {value}}
		v := rules.Judge(&r)
		got := cmp.Or(string(v.Code), string(v.Status))
		if v.Follow {
			got += " follow"
		} else if strings.Contains(c.want, " ") {
			got += " " + v.Message
		}
		if got != c.want {
			t.Errorf("%d %s %s: got %s, want %s", c.status, c.header, c.body, got, c.want)
		}
	}
}

func TestSignOutRoutes(t *testing.T) {
	for path, want := range map[string]bool{"/logout": true, "/users/sign_out": true, "/timesheets/sign-off": false, "/catalog-offers": false} {
		if IsSignOut(path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestReading(t *testing.T) {
	rules := Rules{ReadOnly: true, ReadText: cascadia.MustCompile("main"), ReadJSON: []string{"total", "items.id"}, IsID: func(name string) bool { return name == "id" }}
	page := `<nav>Menu</nav><main><h1>Keys</h1><script>secret</script><table><tr><th>Name<th>On
		<tr id=k1><td><a href="/keys/1?token=secret&tab=2">Deploy</a><td><input type=checkbox checked><input type=hidden name=id value=1>
		<input type=hidden name=csrf value=secret><input value=secret><textarea>secret</textarea><i hidden>secret</i></table></main>`
	for body, want := range map[string]string{
		page: `{"lines":["Keys","Name | On","Deploy | [x] (#k1 /keys/1?tab=2 id=1)"]}`,
		`{"total":9007199254740993,"key":"secret","items":[{"id":1,"key":"secret"}]}`: `{"items":[{"id":1}],"total":9007199254740993}`,
		`<p>Another page`: "",
	} {
		if v := rules.Judge(&Response{Status: 200, Body: []byte(body)}); string(v.Data) != want || (v.Status == "ok") != (want != "") {
			t.Errorf("got %s %s, want %s", v.Status, v.Data, want)
		}
	}
	if v := rules.Judge(&Response{Status: 200, Body: []byte(page), Landing: true, Elsewhere: true}); v.Status != "unconfirmed" || v.Data != nil {
		t.Errorf("another route's page gave %+v", v)
	}
}
