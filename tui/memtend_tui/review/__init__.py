"""The Review screen: the audit trail, the weekly synthesis and its recommendations."""
