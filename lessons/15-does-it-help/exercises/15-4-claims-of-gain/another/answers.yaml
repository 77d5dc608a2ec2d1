next: New
text_31: false
gain: "1"
shown: NEITHER
idle: "4"
