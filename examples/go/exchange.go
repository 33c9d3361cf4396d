// A key exchange on highctidh's C interface, through cgo.
package main

// #cgo CFLAGS: -I${SRCDIR}/../build/compat
// #cgo LDFLAGS: -L${SRCDIR}/../build -lhighctidh
// #include "highctidh.h"
import "C"

type (
	privateKey = C.highctidh_512_private_key
	publicKey  = C.highctidh_512_public_key
)

// act validates the public key, and applies the private key to it.
func act(private *privateKey, public publicKey) (result publicKey) {
	if !C.highctidh_512_csidh(&result, &public, private) {
		panic("a key was refused")
	}
	return result
}

func generate() (private privateKey, public publicKey) {
	C.highctidh_512_csidh_private(&private)
	return private, act(&private, C.highctidh_512_base)
}

func main() {
	alice, alicePublic := generate()
	bob, bobPublic := generate()

	// A protocol would hash the secret, and use the digest as its key.
	if act(&alice, bobPublic) != act(&bob, alicePublic) {
		panic("the secrets differ")
	}
	println("Go: Alice and Bob share a secret")
}
