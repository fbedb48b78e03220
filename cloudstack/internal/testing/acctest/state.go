package acctest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const stateFile = "terraform.tfstate"

// Attributes are one object's state under flat paths: "name", "gpu.#", "gpu.0.count", "tags.%", "tags.team". Null is
// absent, and "(status)" is "tainted" for a tainted resource.
type Attributes map[string]string

// State maps addresses, such as "data.cloudstack_zone.z" or "cloudstack_disk.d[0]", to their attributes.
type State map[string]Attributes

// State reads the state file. Root outputs are under "output".
func (w *Workdir) State() State {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return State{}
	}
	require.NoError(w.t, err)
	var file struct {
		Outputs   map[string]struct{ Value any }
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Key        json.RawMessage `json:"index_key"`
				Status     string
				Attributes map[string]any
			}
		}
	}
	require.NoError(w.t, json.Unmarshal(content, &file))
	state := State{}
	for _, resource := range file.Resources {
		for _, instance := range resource.Instances {
			address := resource.Type + "." + resource.Name
			if resource.Mode == "data" {
				address = "data." + address
			}
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			attributes := Attributes{"(status)": instance.Status}
			for name, value := range instance.Attributes {
				attributes.add(name, value)
			}
			state[strings.TrimPrefix(resource.Module+"."+address, ".")] = attributes
		}
	}
	for name, output := range file.Outputs {
		if state["output"] == nil {
			state["output"] = Attributes{}
		}
		state["output"].add(name, output.Value)
	}
	return state
}

func (a Attributes) add(path string, value any) {
	switch typed := value.(type) {
	case nil:
	case []any:
		a[path+".#"] = strconv.Itoa(len(typed))
		for i, item := range typed {
			a.add(fmt.Sprintf("%s.%d", path, i), item)
		}
	case map[string]any:
		a[path+".%"] = strconv.Itoa(len(typed))
		for key, item := range typed {
			a.add(path+"."+key, item)
		}
	default:
		a[path] = text(value)
	}
}

// ID returns the ID of a resource that must be in the state.
func (w *Workdir) ID(address string) string {
	w.t.Helper()
	id := w.State()[address]["id"]
	require.NotEmpty(w.t, id, "%s is not in the state", address)
	return id
}

// Check compares some attributes of one object in the state. "" stands for null too.
func (w *Workdir) Check(address string, want Attributes) {
	w.t.Helper()
	stored, found := w.State()[address]
	require.True(w.t, found, "%s is not in the state", address)
	got := Attributes{}
	for path := range want {
		got[path] = stored[path]
	}
	assert.Equal(w.t, want, got, address)
}

// Check compares some fields of a row from the server. "" stands for absent too.
func (c *Cloud) Check(row Row, want Attributes) {
	c.t.Helper()
	all, got := Attributes{}, Attributes{}
	for name, value := range row {
		all.add(name, value)
	}
	for path := range want {
		got[path] = all[path]
	}
	assert.Equal(c.t, want, got)
}

// stateWithout returns the state file without the resources at these addresses of the root module.
func (w *Workdir) stateWithout(addresses map[string]string) string {
	w.t.Helper()
	var file map[string]any
	require.NoError(w.t, json.Unmarshal([]byte(ReadFile(w.t, w.Dir, stateFile)), &file))
	resources, _ := file["resources"].([]any)
	file["resources"] = slices.DeleteFunc(resources, func(item any) bool {
		resource, _ := item.(map[string]any)
		_, listed := addresses[fmt.Sprintf("%s.%s", resource["type"], resource["name"])]
		return listed && resource["mode"] == "managed"
	})
	content, err := json.Marshal(file)
	require.NoError(w.t, err)
	return string(content)
}

var (
	officialProvider = regexp.MustCompile(`provider\[\\"[^"]*/cloudstack\\"\]`)
	nestedAttribute  = regexp.MustCompile(`(?m)^(\s*(?:gpu|disk_offering|disk_hypervisor|disk_storage))\s*=\s*\{`)
)

// Official opens a sample of the official provider: a directory with a main.tf and the terraform.tfstate that it
// wrote. The configuration gets the edits that the migration guide asks for, and no others. The test first makes the
// sample's objects through the API, as the official provider did, and gives pairs of the sample's value (an ID,
// mostly) and its own.
func (c *Cloud) Official(dir string, oldNew ...string) *Workdir {
	c.t.Helper()
	own := strings.NewReplacer(oldNew...)
	config := strings.ReplaceAll(ReadFile(c.t, dir, "main.tf"), `"cloudstack/cloudstack"`, strconv.Quote(address))
	w := c.Workdir("").Write(own.Replace(nestedAttribute.ReplaceAllString(config, "$1 {")))
	w.WriteFile(stateFile, own.Replace(officialProvider.ReplaceAllString(ReadFile(c.t, dir, stateFile), `provider[\"`+address+`\"]`)))
	return w
}

// OpensUnchanged demands an empty plan with and without a refresh, also once the refreshed state is saved, and no
// write to the simulator.
func (w *Workdir) OpensUnchanged() {
	w.t.Helper()
	w.cloud.Sim.ResetRequests()
	w.NoChanges("-refresh=false")
	w.NoChanges()
	w.Must("apply", "-auto-approve", "-refresh-only")
	w.NoChanges("-refresh=false")
	assert.Empty(w.t, w.cloud.Writes())
}
