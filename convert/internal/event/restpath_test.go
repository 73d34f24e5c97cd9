package event

import (
	"strings"
	"testing"
)

func idleDecoder() *Decoder {
	d := &Decoder{}
	d.resetRun()
	return d
}

func TestRESTNames(t *testing.T) {
	for path, want := range map[string]string{
		"/subscriptions/5f0c2a9e-7b1d-4c3a-9e21-0d6b8f4a1c77/resourcegroups/shop":                                "/subscriptions/{id}/resourceGroups/{name}",
		"/subscriptions/1/resourceGroups/networks/providers/Microsoft.Network/virtualNetworks/main/subnets/list": "/subscriptions/{id}/resourceGroups/{name}/providers/Microsoft.Network/virtualNetworks/{name}/subnets/{name}",
		"/subscriptions/1/resourceGroups/shop/providers/Microsoft.Storage/storageAccounts/shopdata/listKeys":     "/subscriptions/{id}/resourceGroups/{name}/providers/Microsoft.Storage/storageAccounts/{name}/listKeys",
		"/compute/v1/projects/shop/zones/europe-west1-b/instances/web":                                           "/compute/v1/projects/{name}/zones/{name}/instances/{name}",
		"/v1/projects/shop:getIamPolicy":                              "/v1/projects/{name}:getIamPolicy",
		"/v1/projects/shop/serviceAccounts/ci@shop.example.com/keys":  "/v1/projects/{name}/serviceAccounts/{name}/keys",
		"/storage/v1/b/logs/o/2025/03/app.log":                        "/storage/v1/b/{name}/o/{name}",
		"/repos/acme/shop/branches/main/protection":                   "/repos/{name}/{name}/branches/{name}/protection",
		"/apis/networking.k8s.io/v1/namespaces/default/ingresses/web": "/apis/networking.k8s.io/v1/namespaces/{name}/ingresses/{name}",
		"/api/v1/users/00u1a2b3c4d5e6f7g8h9/lifecycle/activate":       "/api/v1/users/{name}/lifecycle/activate",
		"/api/2.1/unity-catalog/catalogs/main":                        "/api/2.1/unity-catalog/catalogs/{name}",
		"/latest/meta-data/iam/security-credentials/deploy":           "/latest/meta-data/iam/security-credentials/{name}",
		"/": "/",
	} {
		if got := idleDecoder().newRequest(Origin{}, "GET", "example.com", path+"?page=2", "").Name; got != "GET "+want {
			t.Errorf("%s is named %q", path, got)
		}
	}
}

func TestURLsLoseCredentials(t *testing.T) {
	d := idleDecoder()
	d.hide("my secret")
	for url, secret := range map[string]string{
		"https://user:%@example.com/a":            "p@ssword",
		"https://example.com/a?x=%":               "plain",
		"https://example.com/a#%":                 "plain",
		"https://example.com/a;jsessionid=%":      "plain",
		"https://example.com/v1/auth/token/%":     "s.abc123",
		"https://example.com/services/T1/B2/%":    "Xk29dLq8Zp0vB7nM3sT6yWc4",
		"https://example.com/bot%/getMe":          "123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw",
		"https://example.com/v1/things/%/enabled": "my%20secret",
	} {
		r := d.newRequest(Origin{}, "GET", "", strings.Replace(url, "%", secret, 1), "")
		if text := r.Name + " " + r.URL; r.Host != "example.com" || strings.Contains(text, secret[len(secret)/2:]) {
			t.Errorf("got %q on %q", text, r.Host)
		}
	}
}
