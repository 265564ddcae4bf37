"""The backend for the L1 penalty, the elastic net and the joint multiclass losses."""
