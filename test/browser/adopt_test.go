package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/adopted"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/classic"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/htmxapp"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/jsonapp"
)

func newClassic(*testing.T) (*classic.App, http.Handler) {
	app, _ := adopted.Classic(webmcp.Config{Logger: quiet})
	return app, app.Echo
}

func TestClassicNotes(t *testing.T) {
	bothWays(t, newClassic, func(t *testing.T, p *play, app *classic.App) {
		notes := func() (text string) {
			for _, n := range app.Snapshot().Notes {
				text += fmt.Sprint(n.ID, n.Title, n.Pinned, " ")
			}
			return text
		}
		p.signIn("/app/login", "member")
		p.open("/app/notes")
		p.waitTools("create_note delete_note list_notes pin_note sign_out")
		equal(t, "rows", string(p.do("list_notes", `{"q":"Shop"}`, "ok").Data), `{"lines":["Shopping | Pin | Delete (#note-2 /app/notes/2 id=2)"]}`)

		contains(t, "reason", p.do("create_note", `{"title":"Shopping"}`, "rejected").Message, "already taken")
		p.do("create_note", `{"title":"Bot","website":"x"}`, "invalid_input")
		p.do("create_note", `{"title":"Recipes","body":"a & b\nc"}`, "ok")
		equal(t, "body", app.Snapshot().Notes[3].Body, "a & b\nc")
		p.do("pin_note", `{"id":3}`, "ok")
		p.do("pin_note", `{}`, "invalid_input")
		p.do("pin_note", `{"id":99}`, "unavailable")
		p.do("delete_note", `{"id":"2"}`, "declined", "decline")
		p.do("delete_note", `{"id":"1"}`, "rejected", "approve")
		equal(t, "notes", notes(), "1House rulestrue 2Shoppingfalse 3Surveytrue 4Recipesfalse ")
		p.do("delete_note", `{"id":"2"}`, "ok", "approve")
		equal(t, "notes", notes(), "1House rulestrue 3Surveytrue 4Recipesfalse ")

		p.open("/app/notes/3")
		p.waitTools("")
		p.open("/app/notes")
		equal(t, "page", p.do("sign_out", `{}`, "ok").Page, "/app/login")
		p.waitTools("")
	})
}

func TestClassicEdits(t *testing.T) {
	bothWays(t, newClassic, func(t *testing.T, p *play, app *classic.App) {
		user := func(i int) string {
			u := app.Snapshot().Users[i]
			return fmt.Sprint(u.Name, u.Email, u.Admin, u.Theme, u.Newsletter)
		}
		p.signIn("/app/login", "admin")
		p.open("/app/users")
		p.do("edit_user", `{"id":1,"name":"Root"}`, "ok")
		equal(t, "admin", user(0), "Rootadmin@example.comtruelightweekly")
		p.do("edit_user", `{"id":"7","name":"Nobody"}`, "not_found")
		p.open("/app/users/1/edit")
		p.do("edit_user", `{"id":"2","admin":true}`, "ok")
		equal(t, "member", user(1), "Membermember@example.comtruelightmonthly")
		p.open("/app/users/2/edit")
		p.do("edit_user", `{"id":"2","email":"x@example.com"}`, "invalid_input")
		p.do("edit_user", `{"id":"2","admin":false}`, "ok")
		equal(t, "member", user(1), "Membermember@example.comfalselightmonthly")

		p.open("/app/preferences")
		contains(t, "options", p.do("set_theme", `{"theme":"pink"}`, "invalid_input").Fields[0].Message, "light, dark")
		p.do("set_theme", `{"theme":"dark"}`, "ok")
		equal(t, "admin", user(0), "Rootadmin@example.comtruedarkweekly")

		p.open("/app/tokens")
		equal(t, "the agent learns a secret", strings.Contains(fmt.Sprint(p.do("create_token", `{"name":"ci"}`, "ok")), "tok_"), false)
		if d, ok := p.driver.(*chromeDriver); ok {
			waitStatus(t, d.tab, app.Snapshot().Tokens[0].Secret) // but the person does
		}

		p.open("/app/feedback")
		equal(t, "reason", p.do("send_feedback", `{"message":""}`, "invalid_input").Message, "Write a message first.")
		p.do("send_feedback", `{"message":"Fine"}`, "ok")
		equal(t, "feedback", fmt.Sprint(app.Snapshot().Feedback), "[Fine]")
	})
}

func TestClassicSignedOut(t *testing.T) {
	for _, c := range []struct{ how, page, tool, input string }{
		{"303", "/app/notes", "create_note", `{"title":"Late"}`},
		{"303 on a read", "/app/notes", "list_notes", `{}`},
		{"307", "/app/preferences", "set_theme", `{"theme":"dark"}`},
		{"in place", "/app/tokens", "create_token", `{"name":"late"}`},
		{"edit", "/app/users", "edit_user", `{"id":"2","name":"Late"}`},
	} {
		t.Run(c.how, func(t *testing.T) {
			bothWays(t, newClassic, func(t *testing.T, p *play, app *classic.App) {
				p.signIn("/app/login", "admin")
				p.open(c.page)
				before := fmt.Sprint(app.Snapshot())
				app.ExpireSessions()
				p.do(c.tool, c.input, "unauthenticated")
				equal(t, "database, with the count of posts to the login", fmt.Sprint(app.Snapshot()), before)
				p.waitTools("")
			})
		})
	}
}

func TestClassicUpload(t *testing.T) {
	app, handler := newClassic(t)
	d := &chromeDriver{t, agent.Tab(t), serve(t, handler)}
	d.signIn("/app/login", "member")
	for _, verdict := range []string{"ok", "unauthenticated"} { // signed out, this route redirects to a public page
		d.open("/app/files")
		d.tab.WaitTools("add_file")
		pending := d.tab.Begin("add_file", `{"caption":"Menu"}`)
		d.tab.Wait(`document.querySelector("[name=caption]").value === "Menu"`)
		if verdict != "ok" {
			app.ExpireSessions()
		}
		d.tab.Eval(`(d => { d.items.add(new File(["tea"], "menu.txt")); document.querySelector("[name=file]").files = d.files })(new DataTransfer)`)
		d.tab.Click("#upload button")
		if expect(t, pending.Result(), verdict); verdict == "ok" {
			waitStatus(t, d.tab, "File uploaded.")
		}
		equal(t, "files", fmt.Sprint(app.Snapshot().Files), "[{Menu menu.txt tea}]")
	}
}

func TestEditIgnoresDraft(t *testing.T) {
	app, handler := newClassic(t)
	d := &chromeDriver{t, agent.Tab(t), serve(t, handler)}
	d.signIn("/app/login", "admin")
	d.open("/app/users/1/edit")
	d.tab.WaitTools("edit_user")
	d.tab.Type("[name=email]", "half@typed")
	d.tab.Click("[name=admin]")
	equal(t, "stale", call(t, d.tab, "edit_user", `{"id":"1","name":"Root"}`, "ok").Stale, true)
	u := app.Snapshot().Users[0]
	equal(t, "user", fmt.Sprint(u.Name, u.Email, u.Admin), "Rootadmin@example.comtrue")
	equal(t, "draft", d.tab.Eval(`[...document.querySelectorAll("[name=email],[name=admin]")].map(c => c.checked || c.value)`), `["half@typed","on"]`)
	waitStatus(t, d.tab, "User saved")

	// The form still shows the old name, which a second edit must not write back.
	call(t, d.tab, "edit_user", `{"id":"1","admin":true}`, "ok")
	equal(t, "name", app.Snapshot().Users[0].Name, "Root")
}

func eachHTMX(t *testing.T, test func(t *testing.T, build func(*testing.T) (*htmxapp.App, http.Handler))) {
	for _, version := range []string{"htmx1", "htmx2", "htmx4"} {
		t.Run(version, func(t *testing.T) {
			test(t, func(*testing.T) (*htmxapp.App, http.Handler) {
				app, _ := adopted.HTMX(webmcp.Config{Logger: quiet}, "../node_modules/"+version+"/dist/htmx.min.js")
				return app, app.Echo
			})
		})
	}
}

const todoTools = "add_todo delete_todo edit_todo list_todos sign_out"

func TestHTMXVerdicts(t *testing.T) {
	eachHTMX(t, func(t *testing.T, build func(*testing.T) (*htmxapp.App, http.Handler)) {
		bothWays(t, build, func(t *testing.T, p *play, app *htmxapp.App) {
			p.signIn("/login", "admin")
			p.waitTools(todoTools)
			contains(t, "rows", string(p.do("list_todos", `{}`, "ok").Data), "Buy tea Edit Delete (#todo-1 /todos/1/edit)")
			p.do("add_todo", `{"title":"ab","priority":"low"}`, "invalid_input")
			equal(t, "reason", p.do("add_todo", `{"title":"Buy tea","priority":"low"}`, "rejected").Message, "That is already on the list.")
			p.do("add_todo", `{"title":"Buy milk","priority":"high","tags":["home","work"]}`, "ok")
			equal(t, "added", fmt.Sprint(app.Snapshot().Todos[3]), "{4 false {Buy milk high 0  [home work] false}}")
			p.do("edit_todo", `{"id":"2","done":true}`, "ok")
			equal(t, "edited", fmt.Sprint(app.Snapshot().Todos[1]), "{2 false {Write report high 90 https://example.com/report [work] true}}")
			p.do("edit_todo", `{"id":"2","link":null,"tags":[]}`, "ok")
			equal(t, "cleared", fmt.Sprint(app.Snapshot().Todos[1]), "{2 false {Write report high 90  [] true}}")
			equal(t, "reason", p.do("delete_todo", `{"id":"3"}`, "rejected", "approve").Message, "A locked to-do cannot be deleted.")
			p.do("delete_todo", `{"id":"1"}`, "declined", "decline")
			p.do("delete_todo", `{"id":"1"}`, "ok", "approve")
			equal(t, "to-dos", len(app.Snapshot().Todos), 3)

			p.open("/team")
			p.do("invite", `{"email":"new@example.com","role":"admin"}`, "ok")
			p.do("invite", `{"email":"new@example","role":"admin"}`, "rejected") // HTML's rule allows it; the app's does not
			equal(t, "invites", fmt.Sprint(app.Snapshot().Invites), "[{new@example.com admin}]")

			p.open("/account")
			p.do("set_email", `{"email":"root@example"}`, "rejected")
			equal(t, "page", p.do("set_email", `{"email":"root@example.com"}`, "ok").Page, "/todos")
			equal(t, "account", fmt.Sprint(app.Snapshot().Users[0]), "{1 root@example.com admin-password true}")

			p.waitTools(todoTools)
			p.do("sign_out", `{}`, "ok")
			p.waitTools("")
			p.signIn("/login", "member")
			p.waitTools(todoTools)
			app.ExpireSessions()
			p.do("add_todo", `{"title":"Too late","priority":"low"}`, "unauthenticated")
			p.waitTools("")
		})
	})
}

func TestHTMXPage(t *testing.T) {
	eachHTMX(t, func(t *testing.T, build func(*testing.T) (*htmxapp.App, http.Handler)) {
		app, handler := build(t)
		d := &chromeDriver{t, agent.Tab(t), serve(t, handler)}
		tab := d.tab
		settled := func() { tab.Wait(`!document.querySelector(".htmx-request,.htmx-settling,.htmx-added")`) }
		d.signIn("/login", "admin")
		d.waitTools(todoTools)
		loads, _ := tab.Counts()

		d.take()
		call(t, tab, "add_todo", `{"title":"Buy milk","priority":"low"}`, "ok")
		equal(t, "requests", fmt.Sprint(d.take()), "[POST /todos agent]")
		equal(t, "swap, out-of-band swaps", tab.Eval(`["#todo-4 .title", "#todo-count", "#flash"].map(s => document.querySelector(s).innerText)`), `["Buy milk","4","To-do added."]`)

		pending := tab.Begin("delete_todo", `{"id":"4"}`)
		tab.Wait(`document.querySelector("dialog")?.innerText.includes("Delete Buy milk?")`)
		tab.Click(approve)
		expect(t, pending.Result(), "ok")
		equal(t, "row", tab.Eval(`document.querySelector("#todo-4")`), "null")

		// A failed edit shows its values in the form. The next one must not inherit them.
		tab.Click("#todo-1 .edit")
		tab.Wait(`document.querySelector("form.edit-todo")`)
		settled()
		call(t, tab, "edit_todo", `{"id":"1","title":"    ","minutes":400}`, "rejected")
		call(t, tab, "edit_todo", `{"id":"1","title":"Buy green tea"}`, "ok")
		equal(t, "edited", fmt.Sprint(app.Snapshot().Todos[0]), "{1 false {Buy green tea low 10  [home errand] false}}")
		equal(t, "row", tab.Eval(`document.querySelector("#todo-1 .title").innerText`), "Buy green tea")

		_, changes := tab.Counts()
		tab.Click("#show-open")
		tab.Wait(`location.search === "?show=open" && !document.querySelector("#todo-3")`)
		settled()
		_, now := tab.Counts()
		equal(t, "tool changes for a filter", now-changes, 0)
		tab.Click("#nav-account")
		d.waitTools("set_email sign_out")
		settled()
		tab.Click("#nav-team")
		d.waitTools("invite sign_out")
		settled()
		call(t, tab, "invite", `{"email":"new@example.com","role":"member"}`, "ok")
		contains(t, "boosted swap", tab.Eval(`document.querySelector("#invites").innerText`), "new@example.com")
		tab.Click("#nav-todos")
		d.waitTools(todoTools)
		settled()
		tab.Eval("history.back()")
		d.waitTools("invite sign_out")
		settled()
		tab.Eval("history.forward()")
		d.waitTools(todoTools)
		settled()
		call(t, tab, "add_todo", `{"title":"After history","priority":"low"}`, "ok")
		now, _ = tab.Counts()
		equal(t, "page loads", now-loads, 0)

		tab.Load(func() { tab.Click("#logout") })
		tab.Wait(`document.querySelector("#login")`)
		tab.Load(func() { tab.Eval("history.back()") })
		tab.Wait(`document.readyState === "complete" && await window[Symbol.for("webmcp")] !== null`)
		d.waitTools("")
	})
}

func TestJSONApp(t *testing.T) {
	build := func(*testing.T) (*jsonapp.App, http.Handler) {
		app, _ := adopted.JSON(webmcp.Config{Logger: quiet})
		return app, app.Echo
	}
	const tools = "add_device delete_device edit_device list_devices sign_out"
	device := func(name string) string {
		return `{"name":"` + name + `","network_id":"` + jsonapp.OfficeNetwork + `","port":5000}`
	}
	bothWays(t, build, func(t *testing.T, p *play, app *jsonapp.App) {
		// The app's own script throws if the session ends before it has its list.
		listed := func() {
			if d, ok := p.driver.(*chromeDriver); ok {
				d.tab.Wait(`document.querySelector("#device-2")`)
			}
		}
		p.open("/")
		p.waitTools("")
		p.signIn("/", "member")
		p.waitTools(tools)
		contains(t, "list", string(p.do("list_devices", `{}`, "ok").Data), `{"items":[{"enabled":true,"id":1,"name":"laptop"},`)
		p.do("add_device", device("laptop"), "rejected")
		p.do("add_device", device("Not A Slug"), "invalid_input")
		equal(t, "data, which would hold a private key", string(p.do("add_device", device("tablet"), "ok").Data), "")
		before := app.Snapshot().Devices[1]
		p.do("edit_device", `{"id":"2","enabled":false}`, "ok")
		before.Enabled = false
		equal(t, "edited", fmt.Sprint(app.Snapshot().Devices[1]), fmt.Sprint(before))
		p.do("edit_device", `{"id":"9","enabled":false}`, "not_found")
		p.do("delete_device", `{"id":"1"}`, "forbidden")
		listed()
		p.do("sign_out", `{}`, "ok")
		p.waitTools("")

		p.signIn("/", "admin")
		p.do("delete_device", `{"id":"1"}`, "ok", "approve")
		p.waitTools(tools)
		listed()
		app.ExpireSessions()
		p.do("add_device", device("late"), "unauthenticated")
		p.waitTools("")
		equal(t, "devices", len(app.Snapshot().Devices), 3)
	})
}

func TestShopBothWays(t *testing.T) {
	build := func(t *testing.T) (*shopSite, http.Handler) {
		s := serveShop(t, webmcp.Config{})
		return s, s.Echo
	}
	bothWays(t, build, func(t *testing.T, p *play, s *shopSite) {
		p.open("/products/huila")
		p.do("search_products", `{"query":"cocoa"}`, "ok")
		p.do("view_product", `{"sku":"tea"}`, "not_found")
		p.do("add_to_cart", `{"qty":0,"colour":"red"}`, "invalid_input")
		p.do("add_to_cart", `{"qty":2}`, "ok")
		p.waitTools("add_to_cart place_order remove_from_cart search_products view_cart view_product")
		p.do("place_order", delivery, "declined", "decline")
		p.do("place_order", delivery, "ok", "approve")
		p.waitTools("search_products view_cart view_product")
		equal(t, "orders", s.rows(t, `SELECT cents FROM orders`), "2800")
	})
}
