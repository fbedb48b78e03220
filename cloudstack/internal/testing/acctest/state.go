package acctest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	state := State{}
	for address, object := range w.objects() {
		state[address] = flatten(object)
	}
	return state
}

// StateText returns the state file as it is stored.
func (w *Workdir) StateText() string {
	w.t.Helper()
	return ReadFile(w.t, w.Dir, stateFile)
}

// objects returns the values of the state file by address, with their nulls.
func (w *Workdir) objects() map[string]map[string]any {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return nil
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
	objects := map[string]map[string]any{}
	for _, resource := range file.Resources {
		for _, instance := range resource.Instances {
			address := resource.Type + "." + resource.Name
			if resource.Mode == "data" {
				address = "data." + address
			}
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			object := map[string]any{"(status)": instance.Status}
			maps.Copy(object, instance.Attributes)
			objects[strings.TrimPrefix(resource.Module+"."+address, ".")] = object
		}
	}
	for name, output := range file.Outputs {
		if objects["output"] == nil {
			objects["output"] = map[string]any{}
		}
		objects["output"][name] = output.Value
	}
	return objects
}

func flatten(object map[string]any) Attributes {
	attributes := Attributes{}
	for name, value := range object {
		attributes.add(name, value)
	}
	return attributes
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

// stateWithout returns the state file without the resources at these addresses of the root module.
func (w *Workdir) stateWithout(addresses map[string]string) string {
	w.t.Helper()
	var file map[string]any
	require.NoError(w.t, json.Unmarshal([]byte(w.StateText()), &file))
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

// DropPrivateState leaves the objects as a provider would have stored them that keeps nothing in their private state.
func (w *Workdir) DropPrivateState() *Workdir {
	w.t.Helper()
	w.WriteFile(stateFile, privateState.ReplaceAllString(w.StateText(), `"private": null`))
	return w
}

var (
	privateState     = regexp.MustCompile(`"private": ?"[^"]*"`)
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
	state := officialProvider.ReplaceAllString(ReadFile(c.t, dir, stateFile), `provider[\"`+address+`\"]`)
	w.WriteFile(stateFile, own.Replace(state))
	return w
}

// OpensUnchanged demands an empty plan with and without a refresh, also once the refreshed state is saved, and no
// write to the simulator.
func (w *Workdir) OpensUnchanged() {
	w.t.Helper()
	w.cloud.Sim.ResetRequests()
	w.noValueChanges("-refresh=false")
	w.NoChanges()
	w.Must("apply", "-auto-approve", "-refresh-only")
	w.NoChanges("-refresh=false")
	assert.Empty(w.t, w.cloud.Writes())
}

// noValueChanges demands a plan in which no value changes. Until a refresh, Terraform itself plans an update that only
// marks attributes as sensitive, if the provider that wrote the state did not.
func (w *Workdir) noValueChanges(args ...string) {
	w.t.Helper()
	if strings.Contains(w.Must(append([]string{"plan", "-out=saved"}, args...)...), "No changes.") {
		return
	}
	content, err := w.Command("show", "-json", "saved").Output()
	require.NoError(w.t, err)
	type change struct {
		Actions       []string
		Before, After any
	}
	var plan struct {
		Resources []struct {
			Address string
			Change  change
		} `json:"resource_changes"`
		Outputs map[string]change `json:"output_changes"`
	}
	require.NoError(w.t, json.Unmarshal(content, &plan))
	changes := map[string]change{}
	maps.Copy(changes, plan.Outputs)
	for _, resource := range plan.Resources {
		changes[resource.Address] = resource.Change
	}
	for address, c := range changes {
		if !slices.Contains(c.Actions, "read") {
			assert.Subset(w.t, []string{"no-op", "update"}, c.Actions, address)
			assert.Equal(w.t, c.Before, c.After, address)
		}
	}
}
