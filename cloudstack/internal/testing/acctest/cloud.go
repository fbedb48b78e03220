// Package acctest runs acceptance tests through a real CLI, on the simulator or, when CLOUDSTACK_API_URL is set, on
// that cloud.
package acctest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// Prefix starts the name of everything that tests create, so that leftovers can be swept.
const Prefix = "tfacc-"

// Name returns a new name for a test object. It is a valid host name.
func Name() string { return Prefix + strings.ToLower(rand.Text()[:8]) }

// Cloud is a server and one user's keys for it.
type Cloud struct {
	URL, APIKey, SecretKey string
	// Client acts behind Terraform's back, as the same user.
	Client *api.Client
	// Sim is nil on a real cloud.
	Sim *simulator.Server

	t     testing.TB
	admin *Cloud
}

// New starts an acceptance test, in parallel with others, as root admin of the cloud under test.
func New(t testing.TB) *Cloud {
	t.Helper()
	if os.Getenv("CLOUDSTACK_API_URL") != "" {
		begin(t)
	}
	return Alone(t)
}

// Alone is [New] for a test that others would disturb, such as by taking its GPUs. On a real cloud, no other test runs
// at the same time.
func Alone(t testing.TB) *Cloud {
	t.Helper()
	url := os.Getenv("CLOUDSTACK_API_URL")
	if url == "" {
		return Simulated(t, simulator.Options{})
	}
	skipUnitRun(t)
	return (&Cloud{URL: url, t: t}).As(os.Getenv("CLOUDSTACK_API_KEY"), os.Getenv("CLOUDSTACK_SECRET_KEY"))
}

// Simulated starts an acceptance test that injects faults, counts requests or needs a cloud to itself. It is skipped
// in a run against a real cloud.
func Simulated(t testing.TB, options simulator.Options) *Cloud {
	t.Helper()
	if os.Getenv("CLOUDSTACK_API_URL") != "" {
		t.Skip("runs on the simulator only")
	}
	begin(t)
	sim := simulator.New(options)
	server := httptest.NewServer(sim)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return (&Cloud{URL: server.URL + "/client/api", Sim: sim, t: t}).As(sim.AdminKeys())
}

func skipUnitRun(t testing.TB) {
	t.Helper()
	if os.Getenv("TF_ACC") == "" {
		t.Skip("an acceptance test: run make testacc")
	}
}

func begin(t testing.TB) {
	t.Helper()
	skipUnitRun(t)
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
}

// As returns the same cloud with another user's keys.
func (c *Cloud) As(apiKey, secretKey string) *Cloud {
	c.t.Helper()
	client, err := api.New(api.Config{
		URL: c.URL, APIKey: apiKey, SecretKey: secretKey, URLSource: "CLOUDSTACK_API_URL", KeySource: "the test's keys",
		RequestTimeout: 5 * time.Minute, MaxRetries: 5, Insecure: os.Getenv("CLOUDSTACK_INSECURE") == "true",
	})
	require.NoError(c.t, err)
	user := &Cloud{URL: c.URL, APIKey: apiKey, SecretKey: secretKey, Client: client, Sim: c.Sim, t: c.t}
	user.admin = cmp.Or(c.admin, user)
	return user
}

// NeedGPUs skips the test on a server without the GPU API.
func (c *Cloud) NeedGPUs() *Cloud {
	c.t.Helper()
	known, err := c.Client.AtLeast(c.t.Context(), kinds.GPUCard.Since)
	require.NoError(c.t, err)
	if !known {
		c.t.Skip("the server has no GPU API")
	}
	return c
}

// Row is an object as the server sent it, apart from any struct of the provider.
type Row map[string]any

// Text returns a field as text, or "" if it is absent.
func (r Row) Text(field string) string { return text(r[field]) }

// ID returns the row's ID.
func (r Row) ID() string { return r.Text("id") }

// Try runs a command to its end and returns its reply. It works in cleanup functions too.
func (c *Cloud) Try(command string, params api.Params) (api.Reply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	return c.Client.Run(ctx, api.Command(command, params))
}

// Do runs a command that must succeed.
func (c *Cloud) Do(command string, params api.Params) {
	c.t.Helper()
	_, err := c.Try(command, params)
	require.NoError(c.t, err)
}

// Make runs a command that must succeed, and returns the object under key.
func (c *Cloud) Make(command, key string, params api.Params) Row {
	c.t.Helper()
	if simulator.IsRead(command) {
		row, err := api.Query[Row](context.Background(), c.Client, api.Command(command, params), key)
		require.NoError(c.t, err)
		return *row
	}
	reply, err := c.Try(command, params)
	require.NoError(c.t, err)
	row, err := api.Decode[Row](reply, key)
	require.NoError(c.t, err)
	return *row
}

// Later runs a command when the test ends, to remove what it made. The object may be gone by then.
func (c *Cloud) Later(command string, params api.Params) {
	c.cleanUp(func() {
		if _, err := c.Try(command, params); err != nil {
			c.t.Logf("cleaning up: %v", err)
		}
	})
}

// cleanUp runs remove when the test ends, on a real cloud only. A simulator goes away with its test.
func (c *Cloud) cleanUp(remove func()) {
	if c.Sim == nil {
		c.t.Cleanup(remove)
	}
}

// List returns every row of a list command; none if an ID in params names nothing.
func (c *Cloud) List(command, key string, params api.Params) []Row {
	c.t.Helper()
	return c.list(command, key, params, api.IsUnknownID)
}

// ListIfKnown is [Cloud.List] for a command that the server may be too old for. It then returns no rows.
func (c *Cloud) ListIfKnown(command, key string, params api.Params) []Row {
	c.t.Helper()
	unknown := func(err error) bool { return api.IsUnknownID(err) || api.IsUnknownCommand(err) }
	return c.list(command, key, params, unknown)
}

func (c *Cloud) list(command, key string, params api.Params, meansNone func(error) bool) []Row {
	c.t.Helper()
	found, err := api.List[Row](context.Background(), c.Client, api.Command(command, params), key)
	if meansNone(err) {
		return nil
	}
	require.NoError(c.t, err)
	rows := make([]Row, len(found))
	for i, row := range found {
		rows[i] = *row
	}
	return rows
}

// One returns the only row of a list command.
func (c *Cloud) One(command, key string, params api.Params) Row {
	c.t.Helper()
	rows := c.List(command, key, params)
	require.Len(c.t, rows, 1, "%s %v", command, params)
	return rows[0]
}

// Zone returns the first zone.
func (c *Cloud) Zone() Row {
	c.t.Helper()
	zones := c.List("listZones", "zone", nil)
	require.NotEmpty(c.t, zones, "the cloud has no zone")
	return zones[0]
}

// Domain makes a domain under ROOT that is removed, with all that is in it, when the test ends.
func (c *Cloud) Domain() Row {
	c.t.Helper()
	domain := c.Make("createDomain", "domain", api.Params{"name": Name()})
	c.Later("deleteDomain", api.Params{"id": domain.ID(), "cleanup": "true"})
	return domain
}

// Account types for [Cloud.Account].
const (
	PlainUser   = "0"
	DomainAdmin = "2"
)

// Account makes an account in a domain from [Cloud.Domain], and returns the cloud as its user sees it.
func (c *Cloud) Account(domain Row, accountType string) (cloud *Cloud, account Row) {
	c.t.Helper()
	name := Name()
	account = c.Make("createAccount", "account", api.Params{
		"username": name, "password": rand.Text(), "email": name + "@example.com",
		"firstname": "Acceptance", "lastname": "Test", "accounttype": accountType, "domainid": domain.ID(),
	})
	user := c.One("listUsers", "user", api.Params{"username": name, "domainid": domain.ID()})
	keys := c.Make("registerUserKeys", "userkeys", api.Params{"id": user.ID()})
	return c.As(keys.Text("apikey"), keys.Text("secretkey")), account
}

// Tenant makes a plain user with a project in a new domain, and returns the cloud as that user sees it.
func (c *Cloud) Tenant() (cloud *Cloud, project Row) {
	c.t.Helper()
	domain := c.Domain()
	cloud, account := c.Account(domain, PlainUser)
	return cloud, c.Make("createProject", "project", api.Params{
		"name": Name(), "account": account.Text("name"), "domainid": domain.ID(),
	})
}

// Writes returns the commands, other than reads, that the simulator got since its last ResetRequests.
func (c *Cloud) Writes() (commands []string) {
	for _, request := range c.Sim.Requests() {
		if !simulator.IsRead(request.Command) {
			commands = append(commands, request.Command)
		}
	}
	return commands
}

func text(value any) string {
	switch typed := value.(type) {
	case nil:
		return ""
	case float64:
		return strings.TrimSuffix(fmt.Sprintf("%f", typed), ".000000")
	}
	return fmt.Sprint(value)
}
