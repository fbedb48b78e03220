package datasource

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// query is the configuration of a data source.
type query map[string]any

// where returns filter blocks from pairs of name and value.
func where(pairs ...string) query {
	var blocks []any
	for pair := range slices.Chunk(pairs, 2) {
		blocks = append(blocks, map[string]any{"name": pair[0], "value": pair[1]})
	}
	return query{"filter": blocks}
}

func (q query) and(name string, value any) query { return tf.Merge(q, query{name: value}) }

// searcher reads data sources in this process, which a thousand searches through a CLI would not allow.
type searcher struct {
	t      testing.TB
	client *api.Client
	// project is the provider's project.
	project string
	sim     *simulator.Server
}

func searcherOn(t testing.TB, handler http.Handler, apiKey, secretKey string) searcher {
	t.Helper()
	return newSearcher(t, handler, apiKey, secretKey, false)
}

// newRun returns a searcher of the same simulator that shares its reads, as a new run of the provider does.
func (s searcher) newRun() searcher {
	apiKey, secretKey := s.sim.AdminKeys()
	run := newSearcher(s.t, s.sim, apiKey, secretKey, true)
	run.sim = s.sim
	return run
}

func newSearcher(t testing.TB, handler http.Handler, apiKey, secretKey string, shared bool) searcher {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := api.New(api.Config{
		URL: server.URL + "/client/api", APIKey: apiKey, SecretKey: secretKey, RequestTimeout: time.Minute,
		SharedReads: shared,
	})
	require.NoError(t, err)
	return searcher{t: t, client: client}
}

func simulatedSearcher(t testing.TB, pageSize int) searcher {
	t.Helper()
	sim := simulator.New(simulator.Options{PageSize: pageSize})
	apiKey, secretKey := sim.AdminKeys()
	s := searcherOn(t, sim, apiKey, secretKey)
	s.sim = sim
	return s
}

// read validates a query and runs it.
func (s searcher) read(source *schema.Resource, q query) (*schema.ResourceData, error) {
	s.t.Helper()
	if problems := source.Validate(terraform.NewResourceConfigRaw(q)); problems.HasError() {
		return nil, errors.New("invalid: " + problems[0].Summary)
	}
	encoded, err := json.Marshal(q)
	require.NoError(s.t, err)
	config, err := ctyjson.Unmarshal(encoded, source.CoreConfigSchema().ImpliedType())
	require.NoError(s.t, err)
	state := terraform.NewInstanceStateShimmedFromValue(config, 0)
	state.RawConfig = config
	d := source.Data(state)
	meta := &tf.Meta{Client: s.client, Project: s.project}
	if problems := source.ReadWithoutTimeout(s.t.Context(), d, meta); problems.HasError() {
		return nil, errors.New(problems[0].Summary)
	}
	return d, nil
}

// asked returns the simulator's requests since the last call, each as its filters.
func (s searcher) asked() (requests []string) {
	for _, request := range s.sim.Requests() {
		var filters []string
		for _, param := range []string{"id", "gpucardid", "name", "page"} {
			if request.Params.Has(param) {
				filters = append(filters, param+"="+request.Params.Get(param))
			}
		}
		requests = append(requests, strings.Join(filters, " "))
	}
	s.sim.ResetRequests()
	return requests
}

type profileRow struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	CardID   string `json:"gpucardid"`
	CardName string `json:"gpucardname"`
	VideoRAM int    `json:"videoram"`
	MaxHeads *int   `json:"maxheads"`
}

var profileRows = api.ListerOf[profileRow](kinds.VGPUProfile)

func profileSource() Source[profileRow] {
	return Source[profileRow]{
		Kind: profileRows,
		Attributes: tf.Schema{
			"name":        {Type: schema.TypeString},
			"gpu_card_id": {Type: schema.TypeString, ValidateDiagFunc: tf.UUID("Look the card up")},
			"video_ram":   {Type: schema.TypeInt},
			"large":       {Type: schema.TypeBool},
		},
		Keys: map[string]string{"name": "name", "gpu_card_id": "gpucardid", "video_ram": "", "large": ""},
		Flatten: func(p *profileRow) tf.Values {
			return tf.Values{
				"id": p.ID, "name": p.Name, "gpu_card_id": p.CardID, "video_ram": p.VideoRAM,
				"large": p.VideoRAM > 20000,
			}
		},
	}
}

// addProfile makes a profile on the card with this PCI device ID.
func (s searcher) addProfile(device, name, videoRAM string) *profileRow {
	s.t.Helper()
	cards, err := api.List[profileRow](s.t.Context(), s.client,
		api.Command("listGpuCards", api.Params{"deviceid": device}), "gpucard")
	require.NoError(s.t, err)
	create := api.Command("createVgpuProfile", api.Params{"gpucardid": cards[0].ID, "name": name, "videoram": videoRAM})
	row, err := api.Call[profileRow](s.t.Context(), s.client, create, "vgpuprofile")
	require.NoError(s.t, err)
	s.sim.ResetRequests()
	return row
}
