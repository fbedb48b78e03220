package tenancy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// partOf maps each owned kind that is not checked to a checked one, without which it cannot exist.
var partOf = map[string]api.Kind{
	kinds.ACLList.Command:              kinds.VPC,
	kinds.ACLRule.Command:              kinds.VPC,
	kinds.FirewallRule.Command:         kinds.Network,
	kinds.EgressRule.Command:           kinds.Network,
	kinds.IPv6FirewallRule.Command:     kinds.Network,
	kinds.PortForward.Command:          kinds.Network,
	kinds.LoadBalancerRule.Command:     kinds.Network,
	kinds.SnapshotPolicy.Command:       kinds.Volume,
	kinds.VPNGateway.Command:           kinds.VPC,
	kinds.VPNConnection.Command:        kinds.VPC,
	kinds.PrivateGateway.Command:       kinds.VPC,
	kinds.StaticRoute.Command:          kinds.VPC,
	kinds.InternalLoadBalancer.Command: kinds.Network,
	kinds.Router.Command:               kinds.Network,
}

func TestEveryOwnedKindIsCheckedBeforeADelete(t *testing.T) {
	for _, kind := range kinds.All() {
		checked := kind
		if parent, isPart := partOf[kind.Command]; isPart {
			checked = parent
		}
		listed := slices.ContainsFunc(ownerContents, func(c contentKind) bool {
			return c.kind.Command == checked.Command
		})
		assert.True(t, listed || !kind.Owned, "add the kind %q to ownerContents, or to partOf in this test", kind.Noun)
	}
}

// scripted returns a client for a server that gives each command the fields that answer returns.
func scripted(t *testing.T, answer func(command string, r *http.Request) (status int, fields string)) *api.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		command := r.FormValue("command")
		status, fields := answer(command, r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"%sresponse": {%s}}`, strings.ToLower(command), fields) //nolint:gosec // A test's JSON.
	}))
	t.Cleanup(server.Close)
	client, err := api.New(api.Config{URL: server.URL, APIKey: "key", SecretKey: "secret", RequestTimeout: time.Minute})
	require.NoError(t, err)
	return client
}

func refusal(code int, text string) (int, string) {
	return code, fmt.Sprintf(`"errorcode": %d, "errortext": %q`, code, text)
}

func TestEachKindStopsTheDeleteOfAnAccount(t *testing.T) {
	account := accountTenant(&cloudstack.Account{Id: "a", Name: "team", Domainid: "d"})
	var held contentKind
	var hidden bool
	client := scripted(t, func(command string, r *http.Request) (int, string) {
		switch {
		case command == kinds.User.Command:
			return http.StatusOK, `"count": 1, "user": [{"accounttype": 1}]`
		case command == held.kind.Command && hidden == (r.FormValue(held.kind.DisplayParam) == "false"):
			return http.StatusOK, fmt.Sprintf(`"count": 2, %q: [{"id": "own", "account": "team", "domainid": "d"},
				{"id": "shared", "account": "team", "domainid": "other"}]`, held.kind.Key)
		case command == kinds.KubernetesCluster.Command:
			return refusal(api.CodeInternal, "Kubernetes Service plugin is disabled")
		}
		return http.StatusOK, ""
	})
	require.NoError(t, account.refuseUnlessEmpty(t.Context(), client))
	for _, held = range ownerContents {
		for _, hidden = range slices.Compact([]bool{false, held.kind.DisplayParam != ""}) {
			named := held.kind.Noun + " (own)"
			if held.ownOnly {
				named += ", " + held.kind.Noun + " (shared)" // Such a list never has another owner's row.
			}
			assert.ErrorContains(t, account.refuseUnlessEmpty(t.Context(), client), "has: "+named+". ")
		}
	}
}

func TestDomainDeleteIsRepeatedOnlyForRefusalsThatPass(t *testing.T) {
	for text, repeated := range map[string]bool{
		"Can't delete the domain yet because it has 1 accounts to cleanup":                  true,
		"Failed to clean up domain resources and sub domains, delete failed on domain d":    true,
		"DB Exception: Duplicate entry '1-sub-2026-01-01 00:00:00' for key 'domain.parent'": true,
		"Can't delete the domain yet because it has 1 non-removed networks":                 false,
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			sent := 0
			client := scripted(t, func(string, *http.Request) (int, string) {
				if sent++; sent == 1 {
					return refusal(api.CodeInternal, text)
				}
				return http.StatusOK, `"success": true`
			})
			err := removeDomain(t.Context(), client, someID, false)
			assert.Equal(t, repeated, err == nil, err)
			assert.Equal(t, repeated, sent == 2)
		})
	}
}

func TestProjectDeleteExplainsContentsThatOnlyTheServerSees(t *testing.T) {
	m := &tf.Meta{Client: scripted(t, func(command string, _ *http.Request) (int, string) {
		switch command {
		case kinds.User.Command:
			return http.StatusOK, `"count": 1, "user": [{"accounttype": 0}]`
		case kinds.Project.Command:
			return http.StatusOK, `"count": 1, "project": [{"id": "` + someID + `"}]`
		case "deleteProject":
			return refusal(api.CodeInternal, "Can't delete the project yet because it has 1 VirtualMachine to clean up")
		}
		return http.StatusOK, ""
	})}
	d := Project().Data(&terraform.InstanceState{ID: someID})
	assert.ErrorContains(t, deleteProject(t.Context(), d, m), "Apply force_destroy = true")
}
