"""Text that each kind of report would mistake for its own markup."""

MARKUP = "</script><b>bold</b> a|b a\\|b ``` @everyone ::error:: [/red] ##[error]x ]]> ![i](x)"
HOSTILE = f"{MARKUP} \x1b[2J \x00 \ufffe\n::error::forged\n```\n# heading"
ATTACK = f"<img src=x onerror=alert(1)><!--<script>{HOSTILE}"
