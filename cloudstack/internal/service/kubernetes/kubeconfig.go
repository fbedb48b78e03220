package kubernetes

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"go.yaml.in/yaml/v3"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ClusterConfigSource is the data source cloudstack_kubernetes_cluster_config.
func ClusterConfigSource() *schema.Resource {
	return clusterConfig("~> The kubeconfig holds the private key of the cluster's administrator. Terraform " +
		"stores it in the state. The ephemeral resource of the same name keeps it out.")
}

// ClusterConfigEphemeral is the ephemeral resource cloudstack_kubernetes_cluster_config.
func ClusterConfigEphemeral() *schema.Resource {
	return clusterConfig("The kubeconfig is stored in neither the plan nor the state.")
}

func clusterConfig(storage string) *schema.Resource {
	secret := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Computed: true, Sensitive: true, Description: description}
	}
	return tf.DataSource("Reads the kubeconfig of a Kubernetes cluster. It gives the whole file, and also the parts "+
		"that the kubernetes and helm providers take.\n\n"+storage,
		tf.Schema{
			"cluster_id": {
				Type: schema.TypeString, Required: true, Description: "ID of the cluster.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_kubernetes_cluster")),
			},
			"name":        tf.ComputedText("Name of the cluster."),
			"config_data": secret("The whole kubeconfig."),
			"endpoint":    tf.ComputedText("URL of the API server."),
			"cluster_ca_certificate": tf.ComputedText(
				"Certificate of the cluster's authority, in PEM format."),
			"client_certificate": tf.ComputedText("The administrator's certificate, in PEM format."),
			"client_key":         secret("The administrator's private key, in PEM format."),
		}, readClusterConfig)
}

func readClusterConfig(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	id := tf.Get[string](d, "cluster_id")
	p := api.SDK.Kubernetes.NewGetKubernetesClusterConfigParams()
	p.SetId(id)
	config, err := api.Query[struct {
		Name string `json:"name"`
		Data string `json:"configdata"`
	}](ctx, m.Client, api.Build(api.SDK.Kubernetes.GetKubernetesClusterConfig, p), "clusterconfig")
	switch {
	case api.IsNotFound(err, id) || api.Refused(err, 0, "Invalid Kubernetes cluster ID"):
		return fmt.Errorf("cluster_id: %w", &api.NotFoundError{Noun: clusters.Noun, ID: id})
	case api.Refused(err, 0, "Config not found", "Setup is in progress"):
		return fmt.Errorf("%w. A cluster has a kubeconfig once its creation has succeeded", err)
	case err != nil:
		return err
	}
	parts, err := flattenKubeconfig(config.Data)
	if err != nil {
		return fmt.Errorf("the kubeconfig of the Kubernetes cluster %q %w", config.Name, err)
	}
	d.SetId(id)
	return tf.Set(d, tf.Merge(parts, tf.Values{"name": config.Name, "config_data": config.Data}))
}

// A kubeconfigEntry is an item of contexts, clusters or users. Each fills its own part.
type kubeconfigEntry struct {
	Name    string
	Context struct{ Cluster, User string }
	Cluster struct {
		Server    string
		Authority string `yaml:"certificate-authority-data"`
	}
	User struct {
		Certificate string `yaml:"client-certificate-data"`
		Key         string `yaml:"client-key-data"`
	}
}

// entryNamed returns the entry of that name, or the first if no name is given.
func entryNamed(entries []kubeconfigEntry, name string) kubeconfigEntry {
	for _, entry := range entries {
		if entry.Name == name || name == "" {
			return entry
		}
	}
	return kubeconfigEntry{}
}

// flattenKubeconfig returns the parts of the current context. It does not pass on the parser's errors, because they
// quote the secret text.
func flattenKubeconfig(text string) (tf.Values, error) {
	var file struct {
		Current                   string `yaml:"current-context"`
		Contexts, Clusters, Users []kubeconfigEntry
	}
	if yaml.Unmarshal([]byte(text), &file) != nil {
		return nil, errors.New("is not valid YAML of a kubeconfig's shape")
	}
	current := entryNamed(file.Contexts, file.Current).Context
	server, user := entryNamed(file.Clusters, current.Cluster).Cluster, entryNamed(file.Users, current.User).User
	if server.Server == "" {
		return nil, errors.New("names no API server for its current context")
	}
	parts := tf.Values{"endpoint": server.Server}
	for key, encoded := range map[string]string{
		"cluster_ca_certificate": server.Authority, "client_certificate": user.Certificate, "client_key": user.Key,
	} {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, fmt.Errorf("has a %s that is not base64", key)
		}
		parts[key] = string(decoded)
	}
	return parts, nil
}
