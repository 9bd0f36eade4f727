fn main() -> anyhow::Result<()> {
    Ok(std::fs::write(spiracl_accuracy::coefficients::PATH, spiracl_accuracy::coefficients::generate()?)?)
}
