package simulator

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// An sslCertificate is what a load balancer rule of protocol ssl presents.
type sslCertificate struct {
	record
	owner
	name, pem, chain, fingerprint string
}

type certificateReply struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Certificate string   `json:"certificate"`
	Chain       string   `json:"certchain,omitempty"`
	Fingerprint string   `json:"fingerprint"`
	Rules       []string `json:"loadbalancerrulelist,omitempty"`
	ownerFields
}

func (s *Server) balancersWith(cert *sslCertificate) []*addressRule {
	return where(s, func(r *addressRule) bool { return r.certificate == cert })
}

func (s *Server) certificateReply(cert *sslCertificate) certificateReply {
	rules := each(s.balancersWith(cert), func(r *addressRule) string { return r.ID })
	owner := cert.ownerFields()
	owner.Account, owner.DomainPath = cert.account.name, ""
	return certificateReply{cert.ID, cert.name, cert.pem, cert.chain, cert.fingerprint, rules, owner}
}

func uploadSSLCert(c *call, p struct {
	ownerParams
	Name                    string `param:",required"`
	Certificate, PrivateKey string `param:",required,max=16384"`
	CertChain               string `param:",max=2097152"`
	EnabledRevocationCheck  *bool
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	pair, err := tls.X509KeyPair([]byte(p.Certificate), []byte(p.PrivateKey))
	if err != nil {
		return reply{}, failure(codeInternal, "Parsing certificate/key failed: %s", err)
	}
	if pair.Leaf.PublicKeyAlgorithm == x509.ECDSA {
		return reply{}, failure(codeInternal, "Public and private key have different algorithms")
	}
	if p.CertChain != "" && valueOr(p.EnabledRevocationCheck, true) { // It finds no revocation list.
		return reply{}, failure(codeInternal, "Invalid certificate chain")
	}
	digest := fmt.Sprintf("% X", sha256.Sum256(pair.Certificate[0]))
	cert := insert(c, &sslCertificate{
		owner: o, name: p.Name, pem: p.Certificate, chain: p.CertChain,
		fingerprint: strings.ReplaceAll(digest, " ", ":"),
	})
	return one("sslcert", c.certificateReply(cert)), nil
}

func (c *call) checkCertificate(cert *sslCertificate) error {
	return c.checkOwned(cert, "Invalid certificate id: %d")
}

func deleteSSLCert(c *call, p struct {
	Cert *sslCertificate `param:"id,required"`
}) (reply, error) {
	if err := c.checkCertificate(p.Cert); err != nil {
		return reply{}, err
	}
	if users := c.balancersWith(p.Cert); len(users) > 0 {
		return reply{}, &engine.Error{
			Code: codeInternal, Cause: engine.CauseUnlisted,
			Text: "Certificate in use by a loadbalancer(s) " + users[0].name + " ",
		}
	}
	erase(c, p.Cert)
	return success, nil
}

func listSSLCerts(c *call, p struct {
	Cert    *sslCertificate `param:"certid"`
	Rule    *addressRule    `param:"lbruleid"`
	Account *account        `param:"accountid"`
	Project *project        `param:"projectid"`
}) (reply, error) {
	var err error
	var match func(*sslCertificate) bool
	switch {
	case p.Cert != nil:
		err, match = c.checkCertificate(p.Cert), func(cert *sslCertificate) bool { return cert == p.Cert }
	case p.Rule != nil:
		err, match = c.checkBalancer(p.Rule), func(cert *sslCertificate) bool { return cert == p.Rule.certificate }
	case p.Project != nil:
		match = func(cert *sslCertificate) bool {
			return cert.account == p.Project.account && c.canAccess(cert.account)
		}
	case p.Account != nil:
		match = func(cert *sslCertificate) bool { return cert.account == p.Account && c.canAccess(cert.account) }
	default:
		err = invalid("Invalid parameters either certificate ID or Account ID or Loadbalancer ID or Project ID " +
			"required")
	}
	if err != nil {
		return reply{}, failure(codeInternal, "%s", err)
	}
	certs := where(c, match)
	return listOf("sslcert", len(certs), each(certs, c.certificateReply)), nil
}

func assignCertToLoadBalancer(c *call, p struct {
	Rule   *addressRule    `param:"lbruleid,required"`
	Cert   *sslCertificate `param:"certid,required"`
	Forced bool            `param:",added=4.22"`
}) (reply, error) {
	switch err := cmp.Or(c.checkBalancer(p.Rule), c.checkCertificate(p.Cert)); {
	case err != nil:
		return reply{}, err
	case p.Rule.owner != p.Cert.owner:
		return reply{}, invalid("Access denied for Account %d", p.Cert.account.Num)
	case !slices.Contains(c.balancerCapabilities(p.Rule.network), "SslTermination"):
		return reply{}, invalid("Ssl termination not supported by the loadbalancer")
	case p.Rule.certificate != nil && !p.Forced:
		return reply{}, invalid("Another certificate is already bound to the LB")
	case valueOr(p.Rule.lbProtocol, "") != "ssl":
		return reply{}, invalid("Bad LB protocol: Expected ssl got %s", valueOr(p.Rule.lbProtocol, "null"))
	}
	p.Rule.certificate = p.Cert
	return success, nil
}

func removeCertFromLoadBalancer(c *call, p struct {
	Rule *addressRule `param:"lbruleid,required"`
}) (reply, error) {
	if err := c.checkBalancer(p.Rule); err != nil {
		return reply{}, err
	}
	if p.Rule.certificate == nil {
		return reply{}, invalid("No certificate is bound to lb with id: %d", p.Rule.Num)
	}
	p.Rule.certificate = nil
	return success, nil
}
