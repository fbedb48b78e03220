package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const twoContexts = `current-context: b
contexts:
- {name: a, context: {cluster: one, user: first}}
- {name: b, context: {cluster: two, user: second}}
clusters:
- {name: one, cluster: {server: "https://192.0.2.1:6443"}}
- {name: two, cluster: {server: "https://192.0.2.2:6443", certificate-authority-data: Y2E=}}
users:
- {name: first, user: {client-key-data: d3Jvbmc=}}
- {name: second, user: {client-certificate-data: Y2VydA==, client-key-data: a2V5}}
`

func TestKubeconfigFollowsTheCurrentContext(t *testing.T) {
	parts, err := flattenKubeconfig(twoContexts)
	require.NoError(t, err)
	assert.Equal(t, tf.Values{"endpoint": "https://192.0.2.2:6443", "cluster_ca_certificate": "ca",
		"client_certificate": "cert", "client_key": "key"}, parts)
}

func TestKubeconfigErrorsQuoteNothing(t *testing.T) {
	for text, problem := range map[string]string{
		"users: hunter2": "is not valid YAML of a kubeconfig's shape",
		"":               "names no API server for its current context",
		"clusters: [{cluster: {server: s}}]\nusers: [{user: {client-key-data: hunter2}}]": "has a client_key that " +
			"is not base64",
	} {
		_, err := flattenKubeconfig(text)
		assert.EqualError(t, err, problem)
	}
}

func FuzzKubeconfig(f *testing.F) {
	f.Add(twoContexts)
	f.Fuzz(func(t *testing.T, text string) {
		if parts, err := flattenKubeconfig(text); err == nil {
			assert.NotEmpty(t, parts["endpoint"])
		}
	})
}

func TestUpgradeComparesNumbersAndNotText(t *testing.T) {
	assert.Empty(t, upgradeProblem("1.33.9", "1.33.10"))
	assert.Empty(t, upgradeProblem("1.9.5", "1.10.0"))
	assert.Contains(t, upgradeProblem("1.33.10", "1.33.9"), "downgraded")
	assert.Contains(t, upgradeProblem("1.33.0", "2.0.0"), "one minor version")
}

func TestNodeTypeIgnoresTheClusterName(t *testing.T) {
	assert.Equal(t, worker, node{Name: "a-control-b-node-19b5e1c2d3f"}.nodeType())
	assert.Equal(t, control, node{Name: "a-node-control-19b5e1c2d3f"}.nodeType())
}

func TestAFailedJobTellsWhichNodesDidNotStart(t *testing.T) {
	for text, want := range map[string][]string{
		"Scaling failed for Kubernetes cluster : k, unable to provision node VM in the cluster": {worker},
		"Provisioning the control VM failed in the Kubernetes cluster : k":                      {control},
		"Failed to start all VMs in Kubernetes cluster : k": {worker, control,
			etcd},
		"Failed to setup Kubernetes cluster : k, unable to setup network rules": nil,
	} {
		assert.Equal(t, want, unstartedNodeTypes(&api.Error{Code: api.CodeInternal, Text: text}), text)
	}
}

func TestADownloadFailsOnceNoOtherIsUnderWay(t *testing.T) {
	zones := func(otherStatus, otherState string) []*iso {
		copies := []isoCopy{{otherState}, {"DOWNLOAD_ERROR"}}
		return []*iso{
			{Zone: "a", Status: otherStatus, Copies: copies}, {Zone: "b", Status: "No route to host", Copies: copies},
		}
	}
	assert.NoError(t, downloadFailure([]*iso{{Zone: "a"}}), "no download has begun")
	assert.NoError(t, downloadFailure(zones("40% Downloaded", "DOWNLOAD_IN_PROGRESS")))
	assert.ErrorContains(t, downloadFailure(zones("Successfully Installed", "DOWNLOADED")),
		"in zone b: No route to host")
}

func FuzzVersionNumbers(f *testing.F) {
	for _, seed := range []string{"1.33.1", "1.033.08", "1.2.3.4", "v1.34.0", "1.2", "99999999999999999999.1.1", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if numbers := versionNumbers(text); semanticVersionProblem(text) == "" {
			assert.Len(t, numbers, 3, "a version that is accepted can be compared")
		}
	})
}
