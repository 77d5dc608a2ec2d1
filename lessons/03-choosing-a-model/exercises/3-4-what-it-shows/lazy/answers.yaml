ahead: small
sample: small
shown: small
more_repeats: small
choice: small
