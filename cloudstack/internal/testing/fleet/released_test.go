package fleet

import (
	"encoding/base64"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/simulator/transcript"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// Each directory in testdata/released has a configuration, the state that a release of the provider wrote for it, and
// the requests with which that release built the fleet. The resources in imported.txt were imported afterwards, which
// leaves notes in the private part of their state.
const (
	stateFile    = "terraform.tfstate"
	requestsFile = "requests.jsonl"
)

var releasedProvider = flag.String("released-provider", "",
	"`directory` with the binary of a release, which writes the state that a directory of testdata/released lacks")

func TestAccReleasedStateOpensUnchanged(t *testing.T) {
	t.Parallel()
	dirs, err := filepath.Glob("testdata/released/*")
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			cloud := acctest.Simulated(t, simulator.Options{})
			if _, err := os.Stat(filepath.Join(dir, stateFile)); err != nil && *releasedProvider != "" {
				recordRelease(t, cloud, dir)
				t.Skip("recorded: run the test again")
			}
			w := cloud.Workdir("").Write(acctest.ReadFile(t, dir, "main.tf"))
			w.WriteFile(stateFile, rebuild(t, cloud, dir))
			w.OpensUnchanged()
			w.Destroy()
		})
	}
}

// rebuild sends the release's requests again, and returns its state with the IDs and keys that they get here. Replies
// may differ from the recorded ones, which came from the simulator of that time.
func rebuild(t *testing.T, cloud *acctest.Cloud, dir string) string {
	steps, err := transcript.Read[transcript.Step](filepath.Join(dir, requestsFile))
	require.NoError(t, err)
	ids, differences, err := transcript.InProcess(cloud.Sim, cloud.APIKey, cloud.SecretKey).Replay(steps)
	require.NoError(t, err)
	for _, difference := range differences {
		require.False(t, difference.ChangesOutcome(), difference.String())
	}
	ids[schema.TimeoutKey] = schema.TimeoutKey // The SDK's key for timeouts looks like an ID.
	user := cloud.One("listUsers", "user", api.Params{"username": "vision-pipeline", "listall": "true"})
	keys := cloud.One("listUserKeys", "userapikey", api.Params{"userid": user.ID()})
	own := strings.NewReplacer("(api_key)", keys.Text("apikey"), "(secret_key)", keys.Text("secretkey"))
	return editState(t, acctest.ReadFile(t, dir, stateFile), func(text string) string {
		for _, placeholder := range transcript.UUID.FindAllString(text, -1) {
			require.NotEmpty(t, ids[placeholder], "no reply gave the ID %s of the state", placeholder)
		}
		return own.Replace(ids.Replace(text))
	})
}

var (
	privatePart = regexp.MustCompile(`("private": ")([^"]+)`)
	secretValue = regexp.MustCompile(`"(api_key|secret_key|private_key)": "[^"]+"`)
	lineage     = regexp.MustCompile(`"lineage": "[^"]+"`)
)

// editState applies an edit to a state file, and to the private part of each resource, which is encoded.
func editState(t *testing.T, state string, edit func(string) string) string {
	return privatePart.ReplaceAllStringFunc(edit(state), func(match string) string {
		parts := privatePart.FindStringSubmatch(match)
		private, err := base64.StdEncoding.DecodeString(parts[2])
		require.NoError(t, err)
		return parts[1] + base64.StdEncoding.EncodeToString([]byte(edit(string(private))))
	})
}

// recordRelease has the released provider apply the directory's configuration, one resource at a time.
func recordRelease(t *testing.T, cloud *acctest.Cloud, dir string) {
	var mu sync.Mutex
	var steps []transcript.Step
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		response := httptest.NewRecorder()
		cloud.Sim.ServeHTTP(response, r)
		steps = append(steps, stepOf(t, cloud, r, response))
		w.WriteHeader(response.Code)
		_, _ = w.Write(response.Body.Bytes())
	}))
	defer server.Close()
	w := cloud.Workdir("").Write(acctest.ReadFile(t, dir, "main.tf"))
	w.UseProvider(*releasedProvider)
	w.Env = append(w.Env, "CLOUDSTACK_API_URL="+server.URL+"/client/api", "CLOUDSTACK_SHARED_READS=false")
	w.Must("apply", "-auto-approve", "-parallelism=1")
	for address := range strings.FieldsSeq(acctest.ReadFile(t, dir, "imported.txt")) {
		id := w.ID(address)
		w.Must("state", "rm", address)
		w.Must("import", address, id)
	}
	w.NoChanges()

	requests, err := transcript.Encode(needed(steps))
	require.NoError(t, err)
	placeholders := transcript.Placeholders{schema.TimeoutKey: schema.TimeoutKey}
	state := secretValue.ReplaceAllString(acctest.ReadFile(t, w.Dir, stateFile), `"$1": "($1)"`)
	state = lineage.ReplaceAllString(state, `"lineage": "released"`)
	require.NoError(t, os.WriteFile(filepath.Join(dir, requestsFile), []byte(placeholders.Replace(requests)), 0o600))
	state = editState(t, state, placeholders.Replace)
	require.NoError(t, os.WriteFile(filepath.Join(dir, stateFile), []byte(state), 0o600))
}

func stepOf(t *testing.T, cloud *acctest.Cloud, r *http.Request, response *httptest.ResponseRecorder) transcript.Step {
	answer, err := transcript.ParseAnswer(response.Code, response.Body.Bytes())
	if id, async := answer.Result()["jobid"].(string); async && !simulator.IsRead(command(r)) {
		answer.Job, err = transcript.InProcess(cloud.Sim, cloud.APIKey, cloud.SecretKey).FinishedJob(id)
	}
	require.NoError(t, err)
	step := transcript.Step{Command: command(r), Params: map[string]string{}, Answer: answer}
	protocol := []string{"command", "apikey", "response", "signature", "signatureversion", "expires", "customjobid"}
	for name := range r.Form {
		if !slices.Contains(protocol, strings.ToLower(name)) {
			step.Params[name] = r.Form.Get(name)
		}
	}
	return step
}

// needed returns the writes, and the reads that show an ID first. Of a reply it keeps only such IDs.
func needed(steps []transcript.Step) []transcript.Step {
	seen := map[string]bool{}
	return slices.DeleteFunc(steps, func(step transcript.Step) bool {
		if step.Command == "queryAsyncJobResult" {
			return true
		}
		showsID := keepNewIDs(step.Reply, seen)
		keepNewIDs(step.Job["jobresult"], seen)
		return simulator.IsRead(step.Command) && !showsID
	})
}

func keepNewIDs(node any, seen map[string]bool) (kept bool) {
	switch node := node.(type) {
	case string:
		for _, id := range transcript.UUID.FindAllString(node, -1) {
			kept, seen[id] = kept || !seen[id], true
		}
	case []any:
		for _, item := range node {
			kept = keepNewIDs(item, seen) || kept
		}
	case transcript.Object:
		for key, value := range node {
			if keepNewIDs(value, seen) {
				kept = true
			} else {
				delete(node, key)
			}
		}
	}
	return kept
}
