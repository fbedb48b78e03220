// Package kubernetes manages the clusters and versions of the CloudStack Kubernetes Service.
package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// clusterTimeout covers a job that takes the hour which the server allows, queued behind another such job.
const clusterTimeout = 2 * time.Hour

// States of a cluster.
const (
	stateRunning = "Running"
	stateStopped = "Stopped"
	stateAlert   = "Alert"
	stateError   = "Error"
)

// cluster is a row of listKubernetesClusters. cloudstack-go's lacks csienabled and the roles of the nodes.
type cluster struct {
	ID                  string `json:"id"`
	Name                string `json:"name"`
	Description         string `json:"description"`
	State               string `json:"state"`
	Type                string `json:"clustertype"`
	ZoneID              string `json:"zoneid"`
	ZoneName            string `json:"zonename"`
	Account             string `json:"account"`
	DomainID            string `json:"domainid"`
	ProjectID           string `json:"projectid"`
	Project             string `json:"project"`
	VersionID           string `json:"kubernetesversionid"`
	VersionName         string `json:"kubernetesversionname"`
	OfferingID          string `json:"serviceofferingid"`
	OfferingName        string `json:"serviceofferingname"`
	ControlOfferingID   string `json:"controlofferingid"`
	ControlOfferingName string `json:"controlofferingname"`
	WorkerOfferingID    string `json:"workerofferingid"`
	WorkerOfferingName  string `json:"workerofferingname"`
	EtcdOfferingID      string `json:"etcdofferingid"`
	EtcdOfferingName    string `json:"etcdofferingname"`
	TemplateID          string `json:"templateid"`
	Size                int    `json:"size"`
	ControlNodes        int    `json:"controlnodes"`
	EtcdNodes           int    `json:"etcdnodes"`
	Autoscaling         bool   `json:"autoscalingenabled"`
	MinSize             int    `json:"minsize"`
	MaxSize             int    `json:"maxsize"`
	NetworkID           string `json:"networkid"`
	IPAddress           string `json:"ipaddress"`
	Endpoint            string `json:"endpoint"`
	KeyPair             string `json:"keypair"`
	CNIConfigurationID  string `json:"cniconfigurationid"`
	CSI                 bool   `json:"csienabled"`
	Nodes               []node `json:"virtualmachines"`
}

var clusters = api.ListerOf[cluster](kinds.KubernetesCluster)

// Cluster is cloudstack_kubernetes_cluster.
func Cluster() *schema.Resource {
	return tf.Resource{
		Description: clusterDescription,
		Schema:      clusterSchema(),
		Kind:        kinds.KubernetesCluster,
		Needs:       clusterNeeds,
		Since:       clusterReleases,
		Create:      createCluster,
		Read:        readCluster,
		Update:      updateCluster,
		Delete:      deleteCluster,
		Import:      importCluster,
		Plan:        planCluster,
		PlanDelete:  planClusterDelete,
		Timeout:     clusterTimeout,
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Unless("clustertype", "ExternalManaged")},
			Note: "Clusters that are managed outside CloudStack are left out.",
		},
		RefusesIgnored: true,
	}.Build()
}

func getCluster(ctx context.Context, d *schema.ResourceData, c *api.Client) (*cluster, error) {
	k, err := clusters.GetIn(ctx, c, d.Id(), tf.Get[string](d, "project_id"))
	// A project is deleted only together with its clusters. This command turns the usual 431 for that into a 530.
	if api.Refused(err, api.CodeInternal, "unable to find project") {
		return nil, &api.NotFoundError{Noun: clusters.Noun, ID: d.Id()}
	}
	return k, err
}

func readCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k, err := getCluster(ctx, d, m.Client)
	if err != nil {
		return err
	}
	startPending, err := isStartPending(ctx, m.Client, k)
	if err != nil {
		return err
	}
	switch summary := fmt.Sprintf("The Kubernetes cluster %q is in state %s", k.Name, k.State); {
	case k.State == stateError:
		tf.Warn(ctx, summary, "Its creation failed, and CloudStack can only delete it.")
	case k.State == stateAlert && !startPending:
		tf.Warn(ctx, summary, "A node is stopped or missing, or the last operation failed. "+
			"To start the nodes that are stopped, apply state = %q.", stateRunning)
	}
	if tf.Imported(ctx) {
		adoptUnreported(ctx)
	}
	version, err := flattenClusterVersion(ctx, d, m.Client, k)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenCluster(d, k), version, tf.Values{"start_pending": startPending}))
}

func deleteCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	c, err := beginChange(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer c.unlock()
	p := api.SDK.Kubernetes.NewDeleteKubernetesClusterParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Kubernetes.DeleteKubernetesCluster, p))
}

func flattenCluster(d tf.Getter, k *cluster) tf.Values {
	return tf.Merge(
		tf.FlattenReference(d, "zone", lookup.Ref{ID: k.ZoneID, Name: k.ZoneName}),
		tf.FlattenProject(d, k.ProjectID, k.Project),
		flattenOfferings(d, k),
		tf.Values{
			"name":        k.Name,
			"description": k.Description,
			"state":       k.State,
			// A cluster never changes its owner. Another name means that the account was renamed.
			"account":      cmp.Or(tf.Get[string](d, "account"), k.Account),
			"account_name": k.Account,
			// Without an account, domain_id picks dedicated hosts and need not be the owner's domain.
			"domain_id":           cmp.Or(tf.Get[string](d, "domain_id"), k.DomainID),
			"size":                k.Size,
			"control_nodes_size":  k.ControlNodes,
			"etcd_nodes_size":     k.EtcdNodes,
			"autoscaling_enabled": k.Autoscaling,
			"min_size":            k.MinSize,
			"max_size":            k.MaxSize,
			"network_id":          k.NetworkID,
			"ip_address":          k.address(),
			"endpoint":            k.Endpoint,
			"keypair":             k.KeyPair,
			"enable_csi":          k.CSI,
			// The server stops reporting a configuration that was deleted, but the cluster still runs with it.
			"cni_configuration_id": cmp.Or(k.CNIConfigurationID, tf.Get[string](d, "cni_configuration_id")),
		})
}

// address is where the API server listens. The server's ipaddress is only ever a network's source NAT address, which a
// cluster on a VPC tier or a shared network does not use.
func (k *cluster) address() string {
	if endpoint, err := url.Parse(k.Endpoint); err == nil && endpoint.Hostname() != "" {
		return endpoint.Hostname()
	}
	return k.IPAddress
}
