ahead: "Small"
sample: "3"
shown: Nothing
more_repeats: NO
choice: 'neither'
