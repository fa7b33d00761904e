name: demo
kubernetesVersion: 1.36.3
proxy: { url: 'http://proxy.example.com:3128', noProxy: [.corp.example.com] }
