package acctest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Workdir is a directory in which a real CLI runs the built provider. What it holds is destroyed when the test ends.
type Workdir struct {
	Dir string
	// Env holds "NAME=value" entries for the CLI. It starts with the cloud's URL and keys.
	Env []string

	t     testing.TB
	cloud *Cloud
	cli   string
}

// Workdir returns a new directory whose main.tf is formatted from config and args. The provider is configured by the
// environment, so config needs no provider block, and no terraform block either.
func (c *Cloud) Workdir(config string, args ...any) *Workdir {
	c.t.Helper()
	cli, err := cliPath()
	require.NoError(c.t, err)
	provider, err := providerDir()
	require.NoError(c.t, err)
	w := &Workdir{Dir: c.t.TempDir(), t: c.t, cloud: c, cli: cli}
	w.WriteFile("cli.tfrc", cliConfig(provider))
	w.Env = []string{
		"CLOUDSTACK_API_URL=" + c.URL, "CLOUDSTACK_API_KEY=" + c.APIKey, "CLOUDSTACK_SECRET_KEY=" + c.SecretKey,
		"CLOUDSTACK_PROJECT=", "TF_CLI_CONFIG_FILE=" + filepath.Join(w.Dir, "cli.tfrc"),
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0",
		// Short-lived processes spend a third of their time collecting garbage, and more on each plugin's key pair.
		"GOGC=400", "TF_DISABLE_PLUGIN_TLS=1",
	}
	if c.Sim == nil {
		w.Env = append(w.Env, "CLOUDSTACK_REQUEST_TIMEOUT=300") // A busy server takes minutes to hash a few passwords.
	}
	w.Write(config, args...)
	c.cleanUp(w.destroyRest)
	return w
}

func (w *Workdir) destroyRest() {
	if len(w.State()) > 0 {
		output, err := w.Run("destroy", "-auto-approve")
		assert.NoError(w.t, err, output)
	}
}

// RequiredProviders is the block that points a module at the provider under test.
const RequiredProviders = `
terraform {
  required_providers {
    cloudstack = { source = "` + address + `" }
  }
}
`

// Write replaces main.tf. With args, config is a format.
func (w *Workdir) Write(config string, args ...any) *Workdir {
	w.t.Helper()
	if len(args) > 0 {
		config = fmt.Sprintf(config, args...)
	}
	if !strings.Contains(config, "required_providers") {
		config += RequiredProviders
	}
	w.WriteFile("main.tf", config)
	return w
}

// WrapProvider makes the CLI run a shell script in place of the provider, whose path the script finds in $provider.
func (w *Workdir) WrapProvider(script string) {
	w.t.Helper()
	const binary = "terraform-provider-cloudstack"
	built, err := providerDir()
	require.NoError(w.t, err)
	dir := w.t.TempDir()
	script = fmt.Sprintf("#!/bin/sh\nprovider=%q\n%s\n", filepath.Join(built, binary), script)
	//nolint:gosec // It is a program.
	require.NoError(w.t, os.WriteFile(filepath.Join(dir, binary), []byte(script), 0o700))
	w.UseProvider(dir)
}

// UseProvider makes the CLI run the provider's binary in another directory.
func (w *Workdir) UseProvider(dir string) { w.WriteFile("cli.tfrc", cliConfig(dir)) }

// WriteFile writes another file into the directory.
func (w *Workdir) WriteFile(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.Dir, name)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(w.t, os.WriteFile(path, []byte(content), 0o600))
}

// ReadFile returns the content of a file that must exist.
func ReadFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

// Command returns the CLI's command, not yet started, for tests that interrupt it.
func (w *Workdir) Command(args ...string) *exec.Cmd {
	words := 1
	if args[0] == "state" {
		words = 2
	}
	args = slices.Insert(slices.Clone(args), words, "-no-color")
	command := exec.CommandContext(context.Background(), w.cli, args...) //nolint:gosec // The test's own arguments.
	command.Dir, command.Env = w.Dir, append(os.Environ(), w.Env...)
	return command
}

// Run runs the CLI and returns its output with runs of white space made one space, since the CLI wraps lines. No
// output may ever hold the keys.
func (w *Workdir) Run(args ...string) (string, error) {
	w.t.Helper()
	raw, err := w.Command(args...).CombinedOutput()
	output := strings.Join(strings.Fields(string(raw)), " ")
	leaks := strings.Contains(output, w.cloud.APIKey) || strings.Contains(output, w.cloud.SecretKey)
	assert.False(w.t, leaks, "the output holds a key")
	assert.NotContains(w.t, output, "panic:")
	return output, err
}

// Must runs a command that must succeed.
func (w *Workdir) Must(args ...string) string {
	w.t.Helper()
	output, err := w.Run(args...)
	require.NoError(w.t, err, "%v: %s", args, progress.ReplaceAllString(output, ""))
	return output
}

// progress matches what the CLI prints in every run, and which would bury the reason for a failure.
var progress = regexp.MustCompile(`Warning: Provider development overrides.*?published releases\.|` +
	`\S+: (Refreshing state\.\.\.|Reading\.\.\.|Read complete after \w+)( \[id=\S*\])? `)

// Fails runs a command that must fail.
func (w *Workdir) Fails(args ...string) string {
	w.t.Helper()
	output, err := w.Run(args...)
	require.Error(w.t, err, output)
	return output
}

// Apply applies, demands that the next plan is empty, and returns the output of the apply.
func (w *Workdir) Apply(args ...string) string {
	w.t.Helper()
	output := w.Must(append([]string{"apply", "-auto-approve"}, args...)...)
	w.NoChanges(args...)
	return output
}

// ApplyFails returns the output of an apply that must fail.
func (w *Workdir) ApplyFails() string {
	w.t.Helper()
	return w.Fails("apply", "-auto-approve")
}

// NoChanges demands an empty plan, and returns its output.
func (w *Workdir) NoChanges(args ...string) string {
	w.t.Helper()
	return w.Must(append([]string{"plan", "-detailed-exitcode"}, args...)...)
}

// Destroy destroys everything.
func (w *Workdir) Destroy(args ...string) {
	w.t.Helper()
	w.Must(append([]string{"destroy", "-auto-approve"}, args...)...)
	require.Empty(w.t, w.State())
}

// Changes maps resource addresses to "create", "update", "replace" or "delete".
type Changes map[string]string

// Plan returns what an apply would change.
func (w *Workdir) Plan(args ...string) Changes {
	w.t.Helper()
	output, err := w.Command(append([]string{"plan", "-json"}, args...)...).Output()
	require.NoError(w.t, err, string(output))
	changes := Changes{}
	for line := range strings.Lines(string(output)) {
		var message struct {
			Type   string
			Change struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		require.NoError(w.t, json.Unmarshal([]byte(line), &message), line)
		change := message.Change
		if message.Type == "planned_change" && !slices.Contains([]string{"import", "noop", "read"}, change.Action) {
			changes[change.Resource.Addr] = change.Action
		}
	}
	return changes
}

// CheckImport imports objects (resource address to import ID) into two new directories. With this directory's
// configuration, none of them may plan a change; with a generated configuration, nothing may. It returns the latter.
func (w *Workdir) CheckImport(ids map[string]string) (generated string) {
	w.t.Helper()
	var blocks strings.Builder
	for _, to := range slices.Sorted(maps.Keys(ids)) {
		fmt.Fprintf(&blocks, "import {\n  to = %s\n  id = %q\n}\n", to, ids[to])
	}
	same := w.sibling(ReadFile(w.t, w.Dir, "main.tf"))
	same.WriteFile("imports.tf", blocks.String())
	same.WriteFile(stateFile, w.stateWithout(ids))
	assert.Empty(w.t, same.Plan(), "the plan after importing into the same configuration")
	require.NoError(w.t, os.Remove(filepath.Join(same.Dir, stateFile)))

	fresh := w.sibling(blocks.String())
	assert.Empty(w.t, fresh.Plan("-generate-config-out=generated.tf"), "the plan of the generated configuration")
	return ReadFile(w.t, fresh.Dir, "generated.tf")
}

func (w *Workdir) sibling(config string) *Workdir {
	w.t.Helper()
	sibling := w.cloud.Workdir("").Write(config)
	sibling.Env = w.Env
	return sibling
}

// Through sends the provider's requests to a loopback server with this handler, which stands in for a proxy in front of
// the simulator.
func (w *Workdir) Through(proxy http.HandlerFunc) {
	server := httptest.NewServer(proxy)
	w.t.Cleanup(server.Close)
	w.Env = append(w.Env, "CLOUDSTACK_API_URL="+server.URL+"/client/api")
}
