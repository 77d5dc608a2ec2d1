from hypothesis import strategies as st

texts = st.text(max_size=8) | st.sampled_from(["</think>", "<think>", "```", '"}', "{", "\\"])
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | texts
json_values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("abc", max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)
