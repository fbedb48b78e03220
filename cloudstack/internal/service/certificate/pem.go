package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// blocks returns the PEM blocks of a text, whatever its line ends and its indentation are.
func blocks(text string) (found []*pem.Block) {
	var rest []byte
	for line := range strings.Lines(text) {
		rest = append(rest, strings.TrimSpace(line)+"\n"...)
	}
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return found
		}
		found = append(found, block)
	}
}

// cleanPEM returns the blocks of a text in their standard form.
func cleanPEM(text string) string {
	var clean []byte
	for _, block := range blocks(text) {
		clean = append(clean, pem.EncodeToMemory(block)...)
	}
	return string(clean)
}

func samePEM(_, old, planned string, _ *schema.ResourceData) bool {
	return cleanPEM(old) != "" && cleanPEM(old) == cleanPEM(planned)
}

// parseCertificates returns at least one certificate. Its errors are worded to follow an argument's name.
func parseCertificates(text string) (parsed []*x509.Certificate, err error) {
	for _, block := range blocks(text) {
		if block.Type != "CERTIFICATE" {
			return nil, fmt.Errorf("holds a block of type %s. It is not kept secret, so leave only certificates in it",
				block.Type)
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("holds a damaged certificate: %w", err)
		}
		parsed = append(parsed, certificate)
	}
	if len(parsed) == 0 {
		return nil, errors.New("holds no certificate in PEM format. Give the content of the file, and not its path")
	}
	return parsed, nil
}

func validCertificates(limit int) schema.SchemaValidateDiagFunc {
	return tf.Check(func(text string) string {
		if _, err := parseCertificates(text); err != nil {
			return err.Error()
		}
		return tf.TextProblem(cleanPEM(text), limit)
	})
}

func keyProblem(text string) string {
	switch found := blocks(text); {
	case len(found) > 0 && strings.HasPrefix(found[0].Type, "EC "):
		return "is an ECDSA key, which CloudStack refuses. Have the certificate issued for an RSA key"
	case len(found) != 1 || !strings.HasSuffix(found[0].Type, "PRIVATE KEY"):
		return "must be exactly one private key in PEM format. Give the content of the file, and not its path"
	case strings.Contains(found[0].Type+found[0].Headers["Proc-Type"], "ENCRYPTED"):
		return "is protected by a password. Remove the password with openssl pkey"
	}
	return tf.TextProblem(cleanPEM(text), maxPEM)
}

// checkPair refuses a certificate that the server would not take now, and a key that is not the certificate's. Either
// text is "" while it is not known.
func checkPair(certificate, key string, now time.Time) error {
	if certificate == "" {
		return nil
	}
	parsed, err := parseCertificates(certificate)
	if err != nil {
		return fmt.Errorf("certificate %w", err)
	}
	if from, to := parsed[0].NotBefore, parsed[0].NotAfter; now.Before(from) || now.After(to) {
		return fmt.Errorf("certificate is valid only from %s to %s, so CloudStack would refuse it. Use a current one",
			from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	// Before 4.22 the server reads every key as RSA. Since then it compares the names "EC" and "ECDSA", and takes them
	// for different algorithms, whether the key is in the format PKCS #8 or SEC 1.
	if parsed[0].PublicKeyAlgorithm == x509.ECDSA {
		return errors.New("certificate has an ECDSA key, which CloudStack refuses. Have it issued for an RSA key")
	}
	if key == "" {
		return nil
	}
	if _, err := tls.X509KeyPair([]byte(cleanPEM(certificate)), []byte(cleanPEM(key))); err != nil {
		return fmt.Errorf("private_key does not belong to the first certificate in certificate (%w). Use the key "+
			"that the certificate was issued for", err)
	}
	return nil
}
