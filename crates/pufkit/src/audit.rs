//! Measuring, attacking and comparing devices in one go.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use puf_audit::{Audit, Page, Settings};
use puf_save::{Guard, Target};
use serde::Serialize;

use crate::{Control, DesignSpec, Grouping, Input, MethodSpec, Result};

/// What is known of the devices, and how to attack them. The seed and the time limit are in a [`Control`].
#[derive(Debug, Clone)]
pub struct AuditOptions {
    /// The devices' design. By default each attack finds it.
    pub design: Option<DesignSpec>,
    /// The method and its settings.
    pub method: MethodSpec,
    /// The response bit to attack. By default it is the final response if a device names one, else each.
    pub bit: Option<usize>,
    /// How files and rows make devices, conditions and readings. By default it is inferred.
    pub grouping: Grouping,
    /// The reference condition, and the IDs whose error rates are wanted.
    pub measuring: puf_campaign::Settings,
    /// The most models that get a curve of accuracy against CRPs; 3 by default.
    pub curves: usize,
}

impl Default for AuditOptions {
    fn default() -> Self {
        let Settings { bit, curves, method, .. } = Settings::default();
        Self { design: None, method, bit, grouping: Grouping::default(), measuring: Default::default(), curves }
    }
}

/// An audit, and where its page is.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// Where the page was saved, if it was.
    pub page: Option<String>,
    /// Everything that the audit found.
    #[serde(flatten)]
    pub audit: Audit,
}

/// Measures, attacks and compares devices. An input may be a folder. The budget of `control` is for all of it.
///
/// # Errors
/// If there is no input, one cannot be read or has real values, or the method cannot take it.
pub fn audit(
    inputs: impl IntoIterator<Item = impl Into<Input>>,
    options: &AuditOptions,
    control: &Control,
) -> Result<AuditReport> {
    let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
    let &AuditOptions { method, bit, curves, .. } = options;
    let (design, wiring) = options.design.as_ref().map(DesignSpec::parts).unzip();
    let challenge_bits = options.design.as_ref().and_then(DesignSpec::challenge_bits);
    let settings =
        Settings { design, wiring: wiring.flatten(), challenge_bits, method, bit, columns_as_devices: false, curves };
    if inputs.is_empty() {
        return Err(puf_audit::Error::NoDevices.into());
    }
    let campaign = crate::open(inputs, &options.grouping)?;
    Ok(AuditReport { page: None, audit: puf_audit::audit_campaign(&campaign, &options.measuring, &settings, control)? })
}

impl AuditReport {
    /// Saves the page. It replaces only an audit's page that has not been edited.
    ///
    /// # Errors
    /// If another file of that name is kept, or the system refuses.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.save_guarded(path, &Guard::default())
    }

    /// Like [`Self::save`], under the rule of `guard`.
    ///
    /// # Errors
    /// As for [`Self::save`].
    pub fn save_guarded(&mut self, path: impl AsRef<Path>, guard: &Guard) -> Result<()> {
        self.audit.page().save(&path, guard).map_err(puf_audit::Error::Page)?;
        self.page = Some(path.as_ref().display().to_string());
        Ok(())
    }

    /// Saves each plot of the page as SVG, PNG and PDF, and each table as CSV and LaTeX, and gives the files.
    ///
    /// # Errors
    /// As for [`Self::save`].
    pub fn save_figures(&self, folder: impl AsRef<Path>, guard: &Guard) -> Result<Vec<PathBuf>> {
        crate::figures::save_figures(&self.audit.page(), folder.as_ref(), guard)
    }

    /// The file that [`Self::save`] would write, for [`Guard::check`] before a long audit.
    pub fn target(path: impl AsRef<Path>) -> Target {
        Page::target(path)
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.audit)?;
        self.page.iter().try_for_each(|page| writeln!(f, "The page is {page}"))
    }
}
