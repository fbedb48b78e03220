package acctest

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

var versionLine = regexp.MustCompile(`(Terraform|OpenTofu) v([\d.]+)`)

// cliVersion returns the parts of versionLine for the CLI under test.
var cliVersion = sync.OnceValues(func() ([]string, error) {
	cli, err := cliPath()
	if err != nil {
		return nil, err
	}
	output, err := exec.Command(cli, "version").Output()
	return versionLine.FindStringSubmatch(string(output)), err
})

// NeedCLI skips the test on a CLI that is older than the version given for it. "" stands for no version at all.
func (c *Cloud) NeedCLI(terraform, openTofu api.Release) *Cloud {
	c.t.Helper()
	found, err := cliVersion()
	require.NoError(c.t, err)
	require.NotEmpty(c.t, found, "the CLI does not tell its version")
	oldest := map[string]api.Release{"Terraform": terraform, "OpenTofu": openTofu}[found[1]]
	if oldest == "" || api.Release(found[2]).Before(oldest) {
		c.t.Skipf("%s lacks what this test is about", found[0])
	}
	return c
}

// NeedQuery skips the test on a CLI without the query command.
func (c *Cloud) NeedQuery() *Cloud {
	c.t.Helper()
	return c.NeedCLI("1.14", "")
}

// Listed is one result of a list block.
type Listed struct {
	// Address is that of the list block, as in "list.cloudstack_disk.all".
	Address  string
	Type     string `json:"resource_type"`
	Name     string `json:"display_name"`
	Identity struct{ ID string }
	// Object is the state, if the block asks for it.
	Object map[string]any `json:"resource_object"`
}

// Query runs a query that must succeed, and returns its results and the text of its warnings.
func (w *Workdir) Query(args ...string) (results []Listed, warnings string) {
	w.t.Helper()
	output, failure := w.Command(append([]string{"query", "-json"}, args...)...).Output()
	for line := range strings.Lines(string(output)) {
		var message struct {
			Found      *Listed `json:"list_resource_found"`
			Diagnostic *struct{ Summary, Detail string }
		}
		require.NoError(w.t, json.Unmarshal([]byte(line), &message), line)
		if message.Found != nil {
			results = append(results, *message.Found)
		}
		if d := message.Diagnostic; d != nil && !strings.Contains(d.Summary, "development overrides") {
			warnings += d.Summary + ": " + d.Detail + "\n"
		}
	}
	require.NoError(w.t, failure, warnings)
	return results, warnings
}

// Adopt runs a query file in this directory, and demands that the generated configuration plans nothing but an import
// of each result. It returns the results and the query's warnings.
func (w *Workdir) Adopt(query string, args ...string) (results []Listed, warnings string) {
	w.t.Helper()
	w.WriteFile("main.tfquery.hcl", query)
	results, warnings = w.Query(append(args, "-generate-config-out=generated.tf")...)
	require.Empty(w.t, w.Plan(), "the plan of the generated configuration")
	require.Len(w.t, importBlock.FindAllString(ReadFile(w.t, w.Dir, "generated.tf"), -1), len(results))
	return results, warnings
}

var importBlock = regexp.MustCompile(`(?m)^import \{`)
