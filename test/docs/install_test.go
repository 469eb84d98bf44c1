package docs

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/echo-webmcp/echo-webmcp/test/chrome"
)

const library = "github.com/echo-webmcp/echo-webmcp"

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

// TestInstall publishes the working tree, and runs the README's program from it in a new module.
func TestInstall(t *testing.T) {
	repository := t.TempDir()
	root, _ := filepath.Abs("../..")
	run(t, repository, nil, "git", "init", "-q", "-b", "main")
	run(t, repository, nil, "git", "--work-tree", root, "add", root)
	run(t, repository, nil, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Snapshot")
	run(t, repository, nil, "git", "checkout", "-q", ".")

	proxy, version := t.TempDir(), module.Version{Path: library, Version: "v0.1.0"}
	files := filepath.Join(proxy, library, "@v")
	var archive strings.Builder
	if err := zip.CreateFromDir(&archive, version, repository); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"list": "v0.1.0\n", "v0.1.0.info": `{"Version":"v0.1.0"}`, "v0.1.0.mod": read(t, "../../go.mod"), "v0.1.0.zip": archive.String(),
	} {
		write(t, filepath.Join(files, name), text)
	}

	// A module cache of its own keeps these made-up versions out of the real one, which serves the other modules.
	others := "file://" + run(t, ".", nil, "go", "env", "GOMODCACHE") + "/cache/download," + run(t, ".", nil, "go", "env", "GOPROXY")
	common := []string{"GOWORK=off", "GOSUMDB=off", "GOFLAGS=-modcacherw -trimpath -buildvcs=false", "GOMODCACHE=" + t.TempDir()}
	browser := &chrome.Browser{WebMCP: true}
	defer browser.Close()
	for _, source := range []struct {
		name, query string
		env         []string
	}{
		{"git", "main", []string{
			"GOPROXY=" + others, "GOPRIVATE=" + library,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + library,
		}},
		{"zip", version.Version, []string{"GOPROXY=file://" + proxy + "," + others}},
	} {
		t.Run(source.name, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil || listener.Close() != nil {
				t.Fatal(err)
			}
			dir, env, address := t.TempDir(), append(source.env, common...), listener.Addr().String()
			write(t, filepath.Join(dir, "main.go"), strings.Replace(fenced.FindStringSubmatch(read(t, "../../README.md"))[2], "127.0.0.1:8080", address, 1))
			run(t, dir, env, "go", "mod", "init", "example.com/quickstart")
			run(t, dir, env, "go", "get", library+"@"+source.query)
			run(t, dir, env, "go", "get", ".")
			run(t, dir, env, "go", "build", "-o", "app")
			app := exec.Command(filepath.Join(dir, "app"))
			if err := app.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = app.Process.Kill(), app.Wait() }()

			tab := browser.Tab(t)
			tab.Until("the server", func() bool {
				res, err := http.Get("http://" + address)
				return err == nil && res.Body.Close() == nil
			})
			tab.Open("http://"+address, "greet")
			if r := tab.Call("greet", `{"name":"world"}`); r.Raw != `{"status":"ok","data":"Hello, world"}` {
				t.Errorf("got %+v", r)
			}
			if r := tab.Call("greet", `{"name":"`+strings.Repeat("x", 41)+`"}`); r.Verdict() != "invalid_input" {
				t.Errorf("got %+v", r)
			}
		})
	}
}
