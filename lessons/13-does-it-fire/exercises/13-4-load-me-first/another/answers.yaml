watch: Near-Miss
padded: "10"
equal: false
changed: "0"
implicit: "2"
