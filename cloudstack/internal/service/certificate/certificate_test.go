package certificate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	address = "cloudstack_ssl_certificate.c"
	config  = `
variable "certificate" {}
variable "private_key" { sensitive = true }
resource "cloudstack_ssl_certificate" "c" {
  name              = "web"
  certificate       = var.certificate
  certificate_chain = var.certificate
  %s = var.private_key
  lifecycle { create_before_destroy = %t }
}
%s`
)

func TestAccRenewalInProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	network := cloud.Network(api.Params{"projectid": project.ID()})
	rule := `
resource "cloudstack_loadbalancer_rule" "r" {
  name           = "web"
  ip_address_id  = "` + cloud.Make("associateIpAddress", "ipaddress", api.Params{"networkid": network.ID()}).ID() + `"
  algorithm      = "roundrobin"
  protocol       = "ssl"
  public_port    = 443
  private_port   = 8000
  certificate_id = cloudstack_ssl_certificate.c.id
}`
	w := cloud.Workdir(config, "private_key_wo", false, rule)
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT="+project.Text("name"))
	key := w.UseCertificate()
	w.Apply()
	assert.NotContains(t, w.StateText(), strings.Split(key, "\n")[5])
	old := w.ID(address)
	w.CheckImport(map[string]string{address: "web"})

	w.UseCertificate()
	assert.Contains(t, w.ApplyFails(), "To renew a certificate that is in use, set create_before_destroy")
	if cloud.Sim != nil {
		cloud.Sim.ResetRequests()
	}
	w.Write(config, "private_key_wo", true, rule).Apply()
	if cloud.Sim != nil {
		assert.Equal(t, []string{"uploadSslCert", "assignCertToLoadBalancer", "deleteSslCert"}, cloud.Writes())
	}
	assert.NotEqual(t, old, w.ID(address))
	cloud.Check(cloud.One("listSslCerts", "sslcert", api.Params{"projectid": project.ID()}), acctest.Attributes{
		"id": w.ID(address), "loadbalancerrulelist.0": w.ID("cloudstack_loadbalancer_rule.r"),
		"fingerprint": w.State()[address]["fingerprint"],
	})
	w.Destroy()
}

func TestAccLostReplyAndDeletionElsewhere(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "uploadSslCert"})
	w := cloud.Workdir(config, "private_key", true, "")
	w.UseCertificate()
	w.Must("apply", "-auto-approve")
	cloud.Do("deleteSslCert", api.Params{"id": w.ID(address)})
	assert.Equal(t, acctest.Changes{address: "create"}, w.Plan())
}
